import { defineCheck, PART } from '#controller/doctor/check.ts'
import { crashDrafts } from '../shared/crashes/draft.ts'
import { API_REFUSED, NOT_READY } from '../shared/errors.ts'
import { ANY_LINES } from '../shared/known-lines/any.ts'
import { explanationsOf, repairsIn } from '../shared/known-lines/known-line.ts'
import { KUBELET_LINES } from '../shared/known-lines/kubelet.ts'

const KUBELET = {
  lines: [...KUBELET_LINES, ...ANY_LINES],
  breaks: [PART.kubelet, PART.readiness],
  follows: [PART.kubelet],
  needs: { follows: [PART.runtime] },
}

export default defineCheck({
  id: 'kubelet-crash',
  finds: 'why kubelet has ended or keeps restarting, from its journal',
  after: ['runtime-crash'],
  before: ['pending-restart'],
  explains: [
    { ...API_REFUSED, rank: 3, cause: 'kubelet has crashed' },
    { ...NOT_READY, rank: 1, cause: 'kubelet has crashed' },
    ...explanationsOf(KUBELET.lines),
  ],
  repairs: repairsIn(KUBELET.lines),
  needs: ['unitCrashes'],
  uses: ['settingsTexts', 'addresses'],
  evaluate: (node, facts) =>
    (node.unitCrashes ?? [])
      .filter(({ kind }) => kind === 'kubelet')
      .flatMap((crash) => crashDrafts(crash, node, facts, KUBELET)),
})
