import { defineCheck } from '#controller/doctor/check.ts'
import { crashDrafts } from '../shared/crashes/draft.ts'
import { API_REFUSED } from '../shared/errors.ts'
import { ANY_LINES } from '../shared/known-lines/any.ts'
import { ETCD_LINES } from '../shared/known-lines/etcd.ts'
import { explanationsOf, repairsIn } from '../shared/known-lines/known-line.ts'

const ETCD = {
  lines: [...ETCD_LINES, ...ANY_LINES],
  breaks: ['etcd', 'kube-apiserver'],
  follows: ['etcd'],
  advice: 'If a file was changed, put it back. If its data is at fault, docs/etcd.md says which repair loses least.',
}
/** A member that lacks its peers is for etcd-members, which knows the way back to a quorum. */
const LACKS_PEERS = /cannot fetch cluster info from peer urls|failed to publish local member/

export default defineCheck({
  id: 'etcd-crash',
  finds: 'why an etcd member has ended or keeps restarting, from its log, where its data is not known to be damaged',
  after: ['etcd-data'],
  before: ['etcd-members'],
  explains: [{ ...API_REFUSED, rank: 4, cause: 'etcd has crashed' }, ...explanationsOf(ETCD_LINES)],
  repairs: repairsIn(ETCD.lines),
  needs: ['unitCrashes', 'podCrashes'],
  uses: ['settingsTexts', 'addresses', 'etcd'],
  evaluate: (node, facts) =>
    [...(node.unitCrashes ?? []), ...(node.podCrashes ?? [])]
      .filter(({ kind, name }) => kind === 'etcd-unit' || (kind === 'static-pod' && name === 'etcd'))
      .filter(({ wasStopped, decisive }) => !wasStopped && !decisive.some((line) => LACKS_PEERS.test(line)))
      .flatMap((crash) => (node.etcd?.status ? [] : crashDrafts(crash, node, facts, ETCD))),
})
