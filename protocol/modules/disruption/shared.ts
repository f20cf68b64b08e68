import { defaulted, defineSpec, optional, required } from '../spec.ts'
import { flag, integer, text } from '../types.ts'

const node = required(text, 'The name of the Node.')

const drainRules = {
  delete_emptydir_data: defaulted(flag, false, 'Evict pods with an emptyDir volume too. What is in it is lost.'),
  delete_unmanaged_pods: defaulted(flag, false, 'Evict pods without a controller too. Nothing makes them again.'),
}

export const clusterLock = defineSpec({
  name: 'cluster_lock',
  about:
    "Takes the Lease kube-system/nodemend-disruption, and kured's lock where kured runs, until the enclosing block " +
    'or the batch ends. It expires 40 s after a run dies. If it is lost, the next step of every host fails.',
  args: {
    timeout: defaulted(integer, 60, 'Seconds to wait while someone else holds it.'),
    optional: defaulted(flag, false, 'Go on without it if no API server answers, or the Lease cannot be written.'),
  },
  // The run may have broken the API.
  guard: () => ({ before: true, args: { optional: true } }),
})

export const checkDrain = defineSpec({
  name: 'check_drain',
  about:
    'Fails if `drain` would refuse a pod or two budgets cover one, and warns of each disruption budget that would block it.',
  args: { node, ...drainRules },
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
  args: { node, ...drainRules, timeout: defaulted(integer, 300, 'Seconds until it gives up.') },
  returns: { pods: 'The pods that it evicted.', blocked_by: 'A sentence for each pod that a budget kept at first.' },
  guard: () => ({ before: true }),
})

export const checkEndpoint = defineSpec({
  name: 'check_endpoint',
  about:
    'Fails on a control plane or a balancer to which alone the API endpoint leads, for the cluster or for any host.',
  args: { allow_downtime: defaulted(flag, false, 'Only warn.') },
  guard: () => ({ before: true }),
})

export const waitForNode = defineSpec({
  name: 'wait_for_node',
  about:
    'Waits until a node is Ready and its kubelet has stayed up for 10 s, has sent a new heartbeat, and has been ' +
    'restarted if this run edited its files. If that does not happen, a node that this run drained stays cordoned.',
  args: {
    node,
    boot_id: optional(text, 'Only a report from this boot counts.'),
    logs: defaulted(flag, false, 'Also fetch the log of one of its pods through the API.'),
    timeout: defaulted(integer, 300, 'Seconds to wait for all of it.'),
  },
  guard: () => ({ args: { boot_id: null } }),
})
