import type { Planner } from '#agent/api/plan.ts'
import { controllerOf, type Pod } from '#agent/formats/kube-objects.ts'
import { nodeName } from '#agent/kubeadm/kubelet.ts'
import { containerStart, staleInMounts } from '#agent/kubeadm/stale-credentials.ts'
import { isControlPlane } from '#agent/kubeadm/static-pods.ts'
import { recreatePods } from '../../pods/recreate-pods/plan.ts'
import type * as specs from './spec.ts'

export const recreateStalePods: Planner<typeof specs.recreateStalePods> = async (_args, host) => {
  if (!isControlPlane(host)) return { result: { skipped: true, msg: 'This host is not a control plane' } }
  const node = nodeName(host)
  const pods = await host.api().list<Pod>('/api/v1/pods', { fieldSelector: `spec.nodeName=${node}` })
  // The API gives a start only in whole seconds, and some time later.
  const containers = (await host.containers().containers()).filter(({ state }) => state !== 'exited')
  const stale = pods.filter((pod) => {
    const starts = containers.filter((each) => each.pod.uid === pod.metadata.uid).map(containerStart)
    return controllerOf(pod)?.kind !== 'Node' && staleInMounts(host, pod, Math.min(...starts))
  })
  const uids = stale.map(({ metadata }) => metadata.uid!)
  return recreatePods({ node, uids, delete_emptydir_data: false }, host)
}
