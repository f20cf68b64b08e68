import type { recreateStalePods as spec } from '../../../../protocol/modules/addresses.ts'
import { nodeName } from '../../../cluster/kubelet.ts'
import { staleInMounts } from '../../../cluster/stale-credentials.ts'
import { isControlPlane } from '../../../cluster/static-pods.ts'
import { controllerOf, type Pod } from '../../../formats/kube-objects.ts'
import type { Module } from '../../module.ts'
import { recreatePods } from '../remedies/recreate-pods.ts'

export const recreateStalePods: Module<typeof spec> = async (_args, host) => {
  if (!isControlPlane(host)) return { result: { skipped: true, msg: 'This host is not a control plane' } }
  const node = nodeName(host)
  const pods = await host.api().list<Pod>('/api/v1/pods', { fieldSelector: `spec.nodeName=${node}` })
  const stale = pods.filter((pod) => {
    const starts = (pod.status?.containerStatuses ?? []).flatMap(({ state }) => state?.running?.startedAt ?? [])
    // A start is given in whole seconds.
    const started = Math.min(...starts.map(Date.parse)) + 1000
    return controllerOf(pod)?.kind !== 'Node' && staleInMounts(host, pod, started)
  })
  return recreatePods(
    { node, uids: stale.map(({ metadata }) => metadata.uid!), network: undefined, delete_emptydir_data: false },
    host,
  )
}
