import { isUnderWay } from '../../../../protocol/address-mapping.ts'
import type { Change } from '../../../../protocol/change.ts'
import { CONTROL_PLANE } from '../../../../protocol/control-plane.ts'
import type { restartMovedNode as spec } from '../../../../protocol/modules/addresses.ts'
import { serviceFiles } from '../../../cluster/environment-files.ts'
import { KUBEADM_FLAGS } from '../../../cluster/kubelet-command.ts'
import { nodeName, readKubelet } from '../../../cluster/kubelet.ts'
import { compareWithRunning } from '../../../cluster/running-pods.ts'
import { runningService, serviceRuns } from '../../../cluster/running-service.ts'
import { findStaticPod } from '../../../cluster/static-pods.ts'
import type { Host } from '../../../host/host.ts'
import { showUnit } from '../../../host/systemd.ts'
import type { Module } from '../../module.ts'
import { ledgerFor } from './ledger.ts'

export const restartMovedNode: Module<typeof spec> = async ({ mapping }, host) => {
  if (!isUnderWay(mapping)) return {}
  const { files } = host
  const kubelet = readKubelet(host)
  const sources = [
    kubelet.kubeconfig,
    ...kubelet.configFiles,
    KUBEADM_FLAGS,
    ...serviceFiles(files, 'kubelet').map(({ path }) => path),
  ]
  const edited = sources.map((path) => files.stat(path)?.modified ?? 0)
  // Its connection to the API has died with either end's address, and it would take most of a minute to notice.
  const cutOff = mapping.pairs.some(({ node, controlPlane }) => controlPlane || node === nodeName(host))
  const since = Math.max(...edited, cutOff ? ledgerFor(host, mapping).savedAt : 0)
  const running = await runningService(host, 'kubelet')

  const changes = running ? await podRestarts(host) : []
  if (!running || running.started < since) {
    if ((await showUnit(host, 'kubelet.service')).NeedDaemonReload === 'yes')
      changes.push({ kind: 'unit', action: 'daemon-reload' })
    changes.push({ kind: 'unit', action: 'restart', name: 'kubelet' })
  }
  return { changes, waits: [serviceRuns(host, 'kubelet')] }
}

/** kubelet would give each old pod half a minute to end, and the API server would use all of it. */
async function podRestarts(host: Host): Promise<Change[]> {
  const pods = CONTROL_PLANE.flatMap((name) => findStaticPod(host, name) ?? [])
  const reasons = new Map<string, string>()
  for (const pod of pods) {
    const difference = await compareWithRunning(host, pod)
    if (difference) reasons.set(pod.name, `it ${difference.reason}`)
    // kubelet tells this node's API server of a changed pod before it starts it. One without its etcd holds that up for minutes.
    else if (pod.name === 'kube-apiserver' && reasons.has('etcd')) reasons.set(pod.name, 'its etcd restarts')
  }
  return [...reasons].reverse().map(([component, why]) => ({ kind: 'restart-pod', component, why }))
}
