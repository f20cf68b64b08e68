import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { readProcess } from '#agent/kubeadm/container-process.ts'
import { serviceFiles } from '#agent/kubeadm/environment-files.ts'
import { KUBEADM_FLAGS } from '#agent/kubeadm/kubelet-command.ts'
import { nodeName, readKubelet } from '#agent/kubeadm/kubelet.ts'
import { etcdUnitDifference, findEtcdUnit } from '#agent/kubeadm/running-etcd.ts'
import { compareWithRunning, listContainers } from '#agent/kubeadm/running-pods.ts'
import { runningService, serviceRuns } from '#agent/kubeadm/running-service.ts'
import { isNoNode } from '#agent/kubeadm/serving.ts'
import { controlPlanePods, findStaticPod, readStaticPods } from '#agent/kubeadm/static-pods.ts'
import { showUnit } from '#agent/os/systemd.ts'
import { reloadBalancers } from '../balancers.ts'
import { isUnderWay } from '../mapping.ts'
import { loadSavedMapping } from '../saved-mapping.ts'
import type * as specs from './spec.ts'

export const restartMovedNode: Planner<typeof specs.restartMovedNode> = async ({ mapping }, host) => {
  if (!isUnderWay(mapping)) return {}
  const saved = loadSavedMapping(host, mapping)
  const moved = mapping.pairs.some(({ node }) => node === nodeName(host))
  const lost = mapping.pairs.filter((pair) => pair.lost && pair.node === nodeName(host)).map(({ from }) => from)
  const running = await runningService(host, 'kubelet')
  const etcd = await etcdRestart(host)
  const balancers = await reloadBalancers(host, saved, moved)
  if (isNoNode(host) && readStaticPods(host).length === 0)
    return { ...balancers, changes: [...etcd, ...balancers.changes] }

  // Its connection to the API has died with either end's address, and it would take most of a minute to notice.
  const cutOff = moved || mapping.pairs.some(({ controlPlane }) => controlPlane)
  const since = Math.max(kubeletEdited(host), cutOff ? saved.savedAt : 0)
  const kubelet = !running || running.started < since ? await kubeletRestart(host) : []
  // kubelet is to find its way to the API when it starts, but a pod can be restarted only while it runs.
  const changes = running
    ? [...(await podRestarts(host, etcd.length > 0, lost)), ...etcd, ...balancers.changes, ...kubelet]
    : [...etcd, ...kubelet, ...balancers.changes]
  return { ...balancers, changes, waits: [serviceRuns(host, 'kubelet'), ...balancers.waits] }
}

function kubeletEdited(host: Host): number {
  const { kubeconfig, configFiles } = readKubelet(host)
  const units = serviceFiles(host.files, 'kubelet').map(({ path }) => path)
  const paths = [kubeconfig, ...configFiles, KUBEADM_FLAGS, ...units]
  return Math.max(...paths.map((path) => host.files.stat(path)?.modified ?? 0))
}

export async function kubeletRestart(host: Host): Promise<Change[]> {
  const restart: Change = { kind: 'unit', action: 'restart', name: 'kubelet' }
  const { NeedDaemonReload } = await showUnit(host, 'kubelet.service')
  return NeedDaemonReload === 'yes' ? [{ kind: 'unit', action: 'daemon-reload' }, restart] : [restart]
}

async function etcdRestart(host: Host): Promise<Change[]> {
  const unit = findEtcdUnit(host)
  const reason = unit && (await etcdUnitDifference(host, unit))
  return reason ? [{ kind: 'restart-etcd', service: unit.service, why: `it ${reason}` }] : []
}

/**
 * kubelet would give each old pod half a minute to end, and the API server would use all of it. On a host that has lost its
 * address, each would spend its grace period on connections that are dead. Only etcd has anything to save.
 */
async function podRestarts(host: Host, unitRestarts: boolean, lost: string[]): Promise<Change[]> {
  const pods = controlPlanePods(host)
  const isStranded = lost.length > 0 && !(await isBack(host, lost))
  const reasons = new Map<string, string>()
  for (const pod of pods) {
    const difference = await compareWithRunning(host, pod)
    if (difference) reasons.set(pod.name, `it ${difference.reason}`)
    // kubelet tells this node's API server of a changed pod before it starts it. One without its etcd holds that up for minutes.
    else if (pod.name === 'kube-apiserver' && (unitRestarts || reasons.has('etcd')))
      reasons.set(pod.name, 'its etcd restarts')
  }
  return [...reasons].reverse().map(([component, why]) => {
    const abrupt = isStranded && component !== 'etcd'
    return { kind: 'restart-pod', component, why, abrupt: abrupt || undefined }
  })
}

/** Whether its API server already runs at another address, where it may have clients. */
async function isBack(host: Host, lost: string[]): Promise<boolean> {
  const pod = findStaticPod(host, 'kube-apiserver')
  const running = pod && (await listContainers(host, pod)).find(({ state }) => state === 'running')
  if (!running) return false
  const args = readProcess(host, running)?.args ?? []
  return !lost.some((address) => args.includes(`--advertise-address=${address}`))
}
