import { defaulted, defineSpec, defineStep, flag, integer, optional, type ArgsOf } from '#protocol/spec.ts'
import { nodeName } from '../../arguments.ts'
import { waitForNode } from '../wait-for-node/spec.ts'

const drainRules = {
  delete_emptydir_data: defaulted(flag, false, 'Evict pods with an emptyDir volume too. What is in it is lost.'),
  delete_unmanaged_pods: defaulted(flag, false, 'Evict pods without a controller too. Nothing makes them again.'),
}

export const checkDrain = defineSpec({
  name: 'check_drain',
  about:
    'Fails if `drain` would refuse a pod or two budgets cover one, and warns of each disruption budget that would block it.',
  args: {
    node: nodeName,
    ...drainRules,
    budgets_within: optional(
      integer,
      'Fail if a budget still blocks it after that many seconds. A preview fails at once.',
    ),
  },
  returns: {
    pods: 'The pods that a drain would evict.',
    blocked_by: 'A sentence for each pod that a budget would keep.',
    in_service: 'Whether the node is Ready and not cordoned.',
  },
  cluster: true,
})

export const drain = defineSpec({
  name: 'drain',
  about:
    'Cordons a node until the enclosing block ends or fails, and evicts its pods within their disruption budgets. ' +
    "DaemonSet and static pods stay. A cordon that is not nodemend's is never lifted, nor one after a failed `wait_for_node`.",
  args: { node: nodeName, ...drainRules, timeout: defaulted(integer, 300, 'Seconds until it gives up.') },
  returns: { pods: 'The pods that it evicted.', blocked_by: 'A sentence for each pod that a budget kept at first.' },
  guard: () => ({ before: true, drainsUntil: waitForNode }),
  driftResult: { pods: [] },
})

export const cordon = defineStep<ArgsOf<typeof drain>>('cordon')

export const evictPods = defineStep<ArgsOf<typeof drain>>('evict_pods')
