import type { KubeReader } from '../../api/kube-api.ts'
import type { ConfigMap } from '../../formats/kube-objects.ts'

/** Whether CoreDNS asks the resolvers in the file that kubelet hands it. Many clusters name their own instead. */
export async function forwardsToNode(api: KubeReader): Promise<boolean> {
  const stored = await api.get<ConfigMap>('/api/v1/namespaces/kube-system/configmaps/coredns')
  return /^\s*(?:forward|proxy)\s+\.\s[^#\n]*\/etc\/resolv\.conf/m.test(stored?.data?.Corefile ?? '')
}
