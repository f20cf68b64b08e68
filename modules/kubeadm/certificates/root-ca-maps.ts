// The ConfigMap from which the pods of a namespace get the cluster's CA. The controller manager keeps it current.
import type { X509Certificate } from 'node:crypto'
import type { Host } from '#agent/api/host.ts'
import type { ConfigMap } from '#agent/formats/kube-objects.ts'
import { replaceInPem } from './replace-cas.ts'

export const ROOT_CA_MAP = 'kube-root-ca.crt'

export function listRootCaMaps(host: Host): Promise<ConfigMap[]> {
  return host.api().list<ConfigMap>('/api/v1/configmaps', { fieldSelector: `metadata.name=${ROOT_CA_MAP}` })
}

export function holdsOldCa({ data }: ConfigMap, cas: X509Certificate[]): boolean {
  const text = data?.['ca.crt'] ?? ''
  return replaceInPem(text, cas) !== text
}
