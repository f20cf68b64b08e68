import { defineCheck, PART, type Draft, type NodeFacts } from '#controller/doctor/check.ts'
import { crashDrafts } from '../shared/crashes/draft.ts'
import { API_REFUSED, NOT_READY } from '../shared/errors.ts'
import { ANY_LINES } from '../shared/known-lines/any.ts'
import { causeOf, explanationsOf, remedyOf, repairsIn } from '../shared/known-lines/known-line.ts'
import { RUNTIME_LINES } from '../shared/known-lines/runtime.ts'

const RUNTIME = {
  lines: [...RUNTIME_LINES, ...ANY_LINES],
  breaks: [PART.runtime, PART.pods, PART.kubelet, PART.readiness],
  follows: [PART.runtime],
}

export default defineCheck({
  id: 'runtime-crash',
  finds:
    'why containerd, CRI-O or Docker has ended or keeps restarting, or why containerd runs without its CRI, from its journal',
  after: ['node-prereqs'],
  explains: [
    { ...API_REFUSED, rank: 3, cause: 'the runtime has crashed' },
    { ...NOT_READY, rank: 1, cause: 'the runtime has crashed' },
    ...explanationsOf(RUNTIME_LINES),
  ],
  repairs: repairsIn(RUNTIME.lines),
  needs: ['unitCrashes'],
  uses: ['settingsTexts', 'addresses', 'criErrors'],
  evaluate(node, facts) {
    const crashes = (node.unitCrashes ?? []).filter(({ kind }) => kind === 'runtime')
    return crashes.length > 0 ? crashes.flatMap((crash) => crashDrafts(crash, node, facts, RUNTIME)) : withoutCri(node)
  },
})

/** containerd goes on running when its CRI fails to load. */
function withoutCri(node: NodeFacts): Draft[] {
  const lines = node.criErrors ?? []
  if (lines.length === 0) return []
  const known = RUNTIME.lines.find(({ pattern }) => lines.some((line) => pattern.test(line)))
  return [
    {
      subject: 'containerd',
      severity: 'error',
      message: known ? causeOf(known, 'containerd') : 'containerd runs, but its CRI has not loaded',
      evidence: lines.map((line) => `it logged at its start: ${line}`),
      ...(known ? remedyOf(known, node) : { advice: 'Correct what those lines name, and restart containerd.' }),
      breaks: RUNTIME.breaks,
      follows: RUNTIME.follows,
    },
  ]
}
