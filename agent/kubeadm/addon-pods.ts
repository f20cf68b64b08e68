// The pods that give a node its network, its Services and its DNS.
import type { PodId } from '../api/containers.ts'
import { KNOWN_CNIS } from './cni.ts'

export type Addon = 'kube-proxy' | 'coredns' | 'cni'

/** By the pod's name, since the API may be down. */
export function addonOf({ name, namespace }: Pick<PodId, 'name' | 'namespace'>): Addon | undefined {
  const owner = name.replace(/-\w{5}$/, '')
  if (KNOWN_CNIS.some(({ daemonSets }) => daemonSets.test(owner))) return 'cni'
  if (namespace !== 'kube-system') return undefined
  if (owner === 'kube-proxy') return owner
  return /^(?:coredns-\w+|node-?local-?dns)$/.test(owner) ? 'coredns' : undefined
}
