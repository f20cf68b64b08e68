import { isDict, shellQuote } from '../../../protocol/data.ts'
import { fromErrorData, isError, messageOf, NodemendError, toErrorData } from '../../../protocol/errors.ts'
import type * as specs from '../../../protocol/modules/disruption/shared.ts'
import type { ArgsOf } from '../../../protocol/modules/spec.ts'
import type { KubeletState, NodeState } from '../../../protocol/node-state.ts'
import { isProgrammingError } from '../../../protocol/programming-error.ts'
import { unlessAborted } from '../../../protocol/stopping.ts'
import type { ControlAction, ControlContext } from '../control/context.ts'
import { pause, within } from '../system/reconnect.ts'
import { NodeEvidence } from './node-evidence.ts'

type Args = ArgsOf<typeof specs.waitForNode>

const SECONDS_BETWEEN_LOOKS = 0.5
/** For one look that begins at the deadline, and for fetching the log after it. */
const LAST_LOOK_SECONDS = 5

/** The controller waits, since the evidence comes from the node's host and from whichever API server answers. */
export const waitForNode: ControlAction<typeof specs.waitForNode> = async (args, context) => {
  const { node, timeout } = args
  const deadline = Date.now() + timeout * 1000
  const first = await context.call('wait_for_node', { ...args, logs: false }, { cluster: true })
  const { frame, delegate } = context.job
  const hasNoControlPlane = !delegate && frame.batch.run.gateways.strikes.size === 0
  if (context.check || first.result.skipped || hasNoControlPlane) return first.result.state ? { result: {} } : first

  const home = await findHost(args, context)
  const fault = await awaitEvidence(args, home, deadline, context).catch((error: unknown) => {
    // The task's own `timeout` is a failure of the wait too. A Ctrl-C is not.
    if (!context.signal.aborted || frame.batch.run.operator.interrupt.aborted) throw error
    return "the task's timeout has passed"
  })
  const cordon = await context.call('keep_cordon', { node, keep: fault !== undefined }, { cluster: true })
  const { keptBy } = cordon.result
  const kept = `the cordon of node ${node}, which failed verification; \`kubectl uncordon ${shellQuote(node)}\` lifts it`
  context.leaveBehind(`cordon ${node}`, keptBy ? kept : undefined)
  if (fault === undefined) return { result: {}, error: cordon.error }

  const last = home && (await within(LAST_LOOK_SECONDS, () => readKubelet(home, args, context, true).catch(messageOf)))
  const lines = [
    `waited ${timeout} s for node ${node} to be Ready: ${fault}`,
    keptBy && `${node} stays cordoned.`,
    cordon.error && `Its cordon could not be made to stay: ${cordon.error.message}`,
    typeof last === 'object' && last.log,
  ]
  const error = new NodemendError('timeout', lines.filter(Boolean).join('\n'), {
    hint: 'See `journalctl -u kubelet` there.',
  })
  return { result: { changed: false }, error: toErrorData(error) }
}

/** What is still wrong at the deadline, if anything is. */
async function awaitEvidence(args: Args, home: string | undefined, deadline: number, context: ControlContext) {
  const evidence = new NodeEvidence()
  const look = async () => {
    const kubelet = home === undefined ? undefined : await readKubelet(home, args, context)
    const early = evidence.judgeKubelet(kubelet)
    const { result, error } = await context.call(
      'wait_for_node',
      { ...args, logs: args.logs && !early },
      { cluster: true },
    )
    if (error) throw fromErrorData(error)
    const late = evidence.judgeNode(result.state as NodeState)
    return early ?? late ?? true
  }
  const notYet = (error: unknown) => {
    if (isProgrammingError(error) || isError(error, 'interrupted', 'locked')) throw error
    return messageOf(error)
  }
  for (let told: string | undefined; ;) {
    const left = Math.max((deadline - Date.now()) / 1000, LAST_LOOK_SECONDS)
    const state = await unlessAborted(context.signal, () => within(left, () => look().catch(notYet)))
    if (state === true) return undefined
    if (Date.now() >= deadline) return state
    if (state !== told) context.progress(`waiting for node ${args.node} to be Ready: ${(told = state)}`, deadline)
    await pause(SECONDS_BETWEEN_LOOKS, context)
  }
}

/** The inventory's host that runs the node. A playbook may also wait from another host, for a node that it lacks. */
async function findHost(args: Args, context: ControlContext): Promise<string | undefined> {
  const { host, inventory, scope } = context
  const fact = scope.get('kubeadm_node')
  if (host === args.node || (isDict(fact) && fact.name === args.node)) return host
  if (await readKubelet(host, args, context).catch(() => undefined)) return host
  return inventory.hasHost(args.node) ? args.node : undefined
}

async function readKubelet(home: string, { node, boot_id }: Args, context: ControlContext, log = false) {
  const { run } = context.job.frame.batch
  // After a boot every file is in force, and an undo has repeated the restarts that there were.
  const editsWithin = boot_id ? 0 : Date.now() - (run.hosts.get(home)?.restored ?? run.started)
  const { state } = await context.readOn(home, 'kubelet_state', { node, editsWithin, log })
  return state as KubeletState | undefined
}
