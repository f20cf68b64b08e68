// Each planner is one poll. The action does the waiting.
import type { Host, Planner } from '#agent/api/plan.ts'
import { isReady, leasePath, nodePath, readyCondition, type Lease, type Node } from '#agent/formats/kube-objects.ts'
import { nodeName, readKubelet } from '#agent/kubeadm/kubelet.ts'
import { tryLogs } from '#agent/kubeadm/pod-logs.ts'
import { runningService, unitLog } from '#agent/kubeadm/running-service.ts'
import { changedSince } from '#agent/kubeadm/stale-credentials.ts'
import { serviceCommand, unitPaths } from '#agent/kubeadm/units.ts'
import { messageOf } from '#lib/errors.ts'
import { CORDON_MARK, KEPT_MARK } from '#protocol/temporary.ts'
import { isCordonedByOperator, KEPT_AT } from '../cordon.ts'
import type * as specs from './spec.ts'

/** Edits of the last `editsWithin` milliseconds are the run's. A host that is not this node gives no state. */
export const kubeletState: Planner<typeof specs.kubeletState> = async (args, host) => {
  if (!host.live || nodeName(host) !== args.node) return {}
  const running = await runningService(host, 'kubelet')
  const state: specs.KubeletState = {
    now: Date.now(),
    process: running && { pid: running.pid, started: running.started },
    fault: running
      ? (editNotInForce(host, Math.max(running.started, Date.now() - args.editsWithin)) ?? (await runtimeFault(host)))
      : 'kubelet is not running',
    log: args.log ? await unitLog(host, 'kubelet') : undefined,
  }
  return { result: { state } }
}

function editNotInForce(host: Host, since: number): string | undefined {
  const { files } = host
  const sources = [
    ...readKubelet(host).configFiles,
    ...unitPaths(files, 'kubelet'),
    ...serviceCommand(files, 'kubelet').environmentFiles,
  ]
  const stale = changedSince(host, sources, since)
  return stale && `kubelet ${stale}, and needs a restart`
}

/** kubelet goes on reporting Ready for half a minute without its runtime. */
async function runtimeFault(host: Host): Promise<string | undefined> {
  try {
    await host.containers().sandboxes()
    return undefined
  } catch (error) {
    return `the container runtime does not answer: ${messageOf(error)}`
  }
}

export const waitForNode: Planner<typeof specs.waitForNode> = async (args, host) => {
  const [node, lease] = await Promise.all([
    host.api().get<Node>(nodePath(args.node)),
    host.api().get<Lease>(leasePath('kube-node-lease', args.node)),
  ])
  const logsFault = async () => {
    const logs = !args.logs || (await tryLogs(host, args.node))
    return logs === true ? undefined : `the API server cannot fetch a pod's log from it: ${logs}`
  }
  const state: specs.NodeState = {
    heartbeat: lease?.spec?.renewTime,
    fault: nodeFault(node, args.boot_id) ?? (await logsFault()),
  }
  return { result: { state } }
}

function nodeFault(node: Node | undefined, bootId: string | undefined): string | undefined {
  if (!node) return 'it is not registered'
  // kubelet reports both in one write, so a Ready from before the reboot comes with the old id.
  if (bootId && node.status?.nodeInfo?.bootID !== bootId) return 'kubelet has not reported since the boot'
  if (isReady(node)) return undefined
  return readyCondition(node)?.message ?? 'kubelet has not reported'
}

/** Makes this run's cordon outlast its block, or with `keep: false` end with it again. */
export const keepCordon: Planner<typeof specs.keepCordon> = async ({ node: name, keep }, host) => {
  const path = nodePath(name)
  const node = await host.api().get<Node>(path)
  const { [CORDON_MARK]: mark, [KEPT_MARK]: from } = node?.metadata.annotations ?? {}
  if (!node?.spec.unschedulable || isCordonedByOperator(node)) return {}
  const to = keep ? host.runId : undefined
  if (mark !== host.runId || from === to) return { result: { keptBy: from } }
  return {
    changes: [{ kind: 'api-patch', path, edits: [{ at: KEPT_AT, from, to }], bookkeeping: true }],
    result: { keptBy: to },
  }
}
