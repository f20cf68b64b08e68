import type { Planner } from '#agent/api/plan.ts'
import type { Pod } from '#agent/formats/kube-objects.ts'
import { isNetworkPod, recreatePods } from '../../pods/recreate-pods/plan.ts'
import type * as specs from './spec.ts'

export const restartAddons: Planner<typeof specs.restartAddons> = async ({ node }, host) => {
  const pods = await host.api().list<Pod>('/api/v1/pods', { fieldSelector: `spec.nodeName=${node}` })
  const addons = pods.filter((pod) => isNetworkPod(pod) || pod.metadata.labels?.['k8s-app'] === 'kube-dns')
  return recreatePods({ node, uids: addons.map(({ metadata }) => metadata.uid!), delete_emptydir_data: true }, host)
}
