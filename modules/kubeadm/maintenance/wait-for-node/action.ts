import type { Action, ActionContext } from '#controller/run/executor/action.ts'
import { isDict, shellQuote } from '#lib/data.ts'
import { fromErrorData, isError, isProgrammingError, messageOf, NodemendError, toErrorData } from '#lib/errors.ts'
import { unlessAborted } from '#lib/stopping.ts'
import type { ArgsOf } from '#protocol/spec.ts'
import { answerWithin, pause } from '../../../builtin/keep-trying.ts'
import { NodeEvidence } from './node-evidence.ts'
import * as specs from './spec.ts'

type Args = ArgsOf<typeof specs.waitForNode>

const POLL_SECONDS = 0.5
/** For one poll that begins at the deadline, and for fetching the log after it. */
const LAST_POLL_SECONDS = 5

/** The controller waits, since the evidence comes from the node's host and from whichever API server answers. */
export const waitForNode: Action<typeof specs.waitForNode> = async (args, context) => {
  const { node, timeout } = args
  const deadline = Date.now() + timeout * 1000
  const first = await context.call(specs.waitForNode, { ...args, logs: false }, { cluster: true })
  const hasNoControlPlane = !context.hostTask.delegate && context.run.controlPlanes.failureCount.size === 0
  if (context.check || first.result.skipped || hasNoControlPlane) return first.result.state ? { result: {} } : first

  const nodeHost = await findHost(args, context)
  const fault = await waitUntilVerified(args, nodeHost, deadline, context).catch((error: unknown) => {
    // The task's own `timeout` is a failure of the wait too. A Ctrl-C is not.
    if (!context.signal.aborted || context.run.io.interrupt.aborted) throw error
    return "the task's timeout has passed"
  })
  const cordon = await context.call(specs.keepCordon, { node, keep: fault !== undefined }, { cluster: true })
  const { keptBy } = cordon.result
  const kept = `the cordon of node ${node}, which failed verification; \`kubectl uncordon ${shellQuote(node)}\` lifts it`
  context.leaveBehind(`cordon ${node}`, keptBy ? kept : undefined)
  if (fault === undefined) return { result: {}, error: cordon.error }

  const last =
    nodeHost &&
    (await answerWithin(LAST_POLL_SECONDS, () => readKubelet(nodeHost, args, context, true).catch(messageOf)))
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
async function waitUntilVerified(args: Args, nodeHost: string | undefined, deadline: number, context: ActionContext) {
  const evidence = new NodeEvidence()
  const poll = async () => {
    const kubelet = nodeHost === undefined ? undefined : await readKubelet(nodeHost, args, context)
    const early = evidence.kubeletFault(kubelet)
    const logs = args.logs && !early
    const { result, error } = await context.call(specs.waitForNode, { ...args, logs }, { cluster: true })
    if (error) throw fromErrorData(error)
    const late = evidence.nodeFault(result.state!)
    return early ?? late ?? true
  }
  const notYet = (error: unknown) => {
    if (isProgrammingError(error) || isError(error, 'interrupted', 'locked')) throw error
    return messageOf(error)
  }
  for (let told: string | undefined; ;) {
    const left = Math.max((deadline - Date.now()) / 1000, LAST_POLL_SECONDS)
    const state = await unlessAborted(context.signal, () => answerWithin(left, () => poll().catch(notYet)))
    if (state === true) return undefined
    if (Date.now() >= deadline) return state
    if (state !== told) context.progress(`waiting for node ${args.node} to be Ready: ${(told = state)}`, deadline)
    await pause(POLL_SECONDS, context)
  }
}

/** The inventory's host that runs the node. A playbook may also wait from another host, for a node that it lacks. */
async function findHost(args: Args, context: ActionContext): Promise<string | undefined> {
  const { host, inventory, scope } = context
  const fact = scope.get('kubeadm_node')
  if (host === args.node || (isDict(fact) && fact.name === args.node)) return host
  if (await readKubelet(host, args, context).catch(() => undefined)) return host
  return inventory.hasHost(args.node) ? args.node : undefined
}

async function readKubelet(nodeHost: string, { node, boot_id }: Args, context: ActionContext, log = false) {
  const { run } = context
  // After a boot every file is in force, and an undo has repeated the restarts that there were.
  const editsWithin = boot_id ? 0 : Date.now() - (run.hosts.get(nodeHost)?.restored ?? run.started)
  const { state } = await context.readOn(nodeHost, specs.kubeletState, { node, editsWithin, log })
  return state
}
