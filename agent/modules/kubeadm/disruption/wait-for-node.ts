import { messageOf } from '../../../../protocol/errors.ts'
import type { KubeletState, NodeState } from '../../../../protocol/node-state.ts'
import { nodeName, readKubelet } from '../../../cluster/kubelet.ts'
import { tryLogs } from '../../../cluster/pod-logs.ts'
import { runningService, unitLog } from '../../../cluster/running-service.ts'
import { changedSince } from '../../../cluster/stale-credentials.ts'
import { serviceCommand, unitPaths } from '../../../cluster/units.ts'
import { isReady, nodePath, readyCondition, type Lease, type Node } from '../../../formats/kube-objects.ts'
import type { Host } from '../../../host/host.ts'
import type { Planner } from '../../module.ts'

// The looks of `wait_for_node`, whose action does the waiting.

const LEASES = '/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases'

/** Edits of the last `editsWithin` milliseconds are the run's. A host that is not this node gives no state. */
export const kubeletState: Planner<{ node: string; editsWithin: number; log?: boolean }> = async (args, host) => {
  if (!host.live || nodeName(host) !== args.node) return {}
  const running = await runningService(host, 'kubelet')
  const state: KubeletState = {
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

export const waitForNode: Planner<{ node: string; boot_id?: string; logs: boolean }> = async (args, host) => {
  const [node, lease] = await Promise.all([
    host.api().get<Node>(nodePath(args.node)),
    host.api().get<Lease>(`${LEASES}/${encodeURIComponent(args.node)}`),
  ])
  const logsFault = async () => {
    const logs = !args.logs || (await tryLogs(host, args.node))
    return logs === true ? undefined : `the API server cannot fetch a pod's log from it: ${logs}`
  }
  const state: NodeState = {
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
