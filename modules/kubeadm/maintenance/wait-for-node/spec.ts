import { defaulted, defineSpec, defineStep, flag, integer, optional, signature, text } from '#protocol/spec.ts'
import { nodeName } from '../../arguments.ts'

export const waitForNode = defineSpec({
  name: 'wait_for_node',
  about:
    'Waits until a node is Ready and its kubelet has stayed up for 10 s, has sent a new heartbeat, and has been ' +
    'restarted if this run edited its files. If that does not happen, a node that this run drained stays cordoned.',
  args: {
    node: nodeName,
    boot_id: optional(text, 'Only a report from this boot counts.'),
    logs: defaulted(flag, false, 'Also fetch the log of one of its pods through the API.'),
    timeout: defaulted(integer, 300, 'Seconds to wait for all of it.'),
  },
  // After a failure, this wait is what keeps a broken node cordoned.
  guard: () => ({ args: { boot_id: null }, afterFailure: true }),
  agent: signature<{}, { state: NodeState }>(),
})

export const kubeletState = defineStep<{ node: string; editsWithin: number; log?: boolean }, { state?: KubeletState }>(
  'kubelet_state',
)

/** What one poll learns from the node's own host. Times are by its clock, which also dates its heartbeats. */
export interface KubeletState {
  now: number
  /** Absent while kubelet does not run. */
  process?: { pid: number; started: number }
  fault?: string
  log?: string
}

/** What one poll learns from the API. */
export interface NodeState {
  fault?: string
  /** When kubelet last renewed its Lease. */
  heartbeat?: string
}

export const keepCordon = defineStep<{ node: string; keep: boolean }, { keptBy: string | undefined }>('keep_cordon')
