import type { Host } from '../api/host.ts'
import type { Pod } from '../formats/kube-objects.ts'

/** The mirror pods of the cluster's API servers. */
export function listApiServers(host: Host): Promise<Pod[]> {
  return host.api().list<Pod>('/api/v1/namespaces/kube-system/pods', { labelSelector: 'component=kube-apiserver' })
}
