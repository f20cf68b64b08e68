import type { Planner } from '#agent/api/plan.ts'
import type { Pod } from '#agent/formats/kube-objects.ts'
import { isNetworkPod } from '../../pods/recreate-pods/plan.ts'
import type * as specs from './spec.ts'

export const addonPods: Planner<typeof specs.addonPods> = async ({ node }, host) => {
  const pods = await host.api().list<Pod>('/api/v1/pods', { fieldSelector: `spec.nodeName=${node}` })
  const uids = (test: (pod: Pod) => boolean) => pods.filter(test).map(({ metadata }) => metadata.uid!)
  return {
    result: { network: uids(isNetworkPod), dns: uids(({ metadata }) => metadata.labels?.['k8s-app'] === 'kube-dns') },
  }
}
