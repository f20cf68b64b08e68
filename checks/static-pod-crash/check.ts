import { defineCheck, PART, type Draft, type NodeFacts } from '#controller/doctor/check.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import { API_REFUSED } from '../shared/errors.ts'
import { crashDrafts, type Component } from '../shared/crashes/draft.ts'
import { ANY_LINES } from '../shared/known-lines/any.ts'
import { CONTROL_PLANE_LINES } from '../shared/known-lines/control-plane.ts'
import { causeOf, explanationsOf, remedyOf, repairsIn } from '../shared/known-lines/known-line.ts'
import { partsOf } from '../shared/parts.ts'

const API = 'kube-apiserver'
const LINES = [...CONTROL_PLANE_LINES, ...ANY_LINES]
/** fix-manifest knows only the flags of the control plane. */
const OF_OTHER_PODS = LINES.filter(({ repair }) => repair !== 'fix-manifest')

export default defineCheck({
  id: 'static-pod-crash',
  finds: 'why the API server, the controller manager, the scheduler or any other static pod has ended, from its log',
  after: ['etcd-members'],
  before: ['control-plane-health'],
  explains: [{ ...API_REFUSED, rank: 2, cause: 'the API server has crashed' }, ...explanationsOf(CONTROL_PLANE_LINES)],
  repairs: repairsIn(LINES),
  needs: ['podCrashes'],
  uses: ['settingsTexts', 'addresses', 'api', 'apiErrors'],
  evaluate(node, facts) {
    const crashes = (node.podCrashes ?? [])
      .filter(({ kind, name }) => kind === 'static-pod' && name !== 'etcd')
      .filter(({ name }) => name !== API || node.api?.health !== true)
      .flatMap((crash) => crashDrafts(crash, node, facts, componentOf(crash.name)))
    // It comes first, since the others need it.
    const own = crashes.filter(({ subject }) => subject === API)
    return [...(own.length > 0 ? own : unready(node)), ...crashes.filter(({ subject }) => subject !== API)]
  },
})

function componentOf(name: string): Component {
  return {
    lines: CONTROL_PLANE.includes(name) ? LINES : OF_OTHER_PODS,
    breaks: partsOf(name),
    follows: [name],
    needs: { follows: [PART.kubelet, PART.runtime, 'etcd', API], followsAnywhere: [PART.storage] },
  }
}

function unready(node: NodeFacts): Draft[] {
  const { breaks, needs } = componentOf(API)
  for (const known of LINES.filter(({ isWarning }) => isWarning)) {
    const line = node.apiErrors?.findLast((each) => known.pattern.test(each))
    if (!line) continue
    const evidence = ['it runs, and is not ready', `it logged: ${line}`]
    const links = known.isElsewhere ? needs : { follows: [API] }
    const message = causeOf(known, API)
    return [{ subject: API, severity: 'error', message, evidence, ...remedyOf(known, node), breaks, ...links }]
  }
  return []
}
