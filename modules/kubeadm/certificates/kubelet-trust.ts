import { dirname, resolve } from 'node:path'
import type { HasFiles } from '#agent/api/host.ts'
import { fieldAt } from '#agent/formats/fields.ts'
import { readKubelet } from '#agent/kubeadm/kubelet.ts'

/** The file with the CA by which kubelet knows its clients. */
export function kubeletClientCa(host: HasFiles): string | undefined {
  const { flags, config, configFiles } = readKubelet(host)
  const configured = fieldAt(config, ['authentication', 'x509', 'clientCAFile'])
  const path = typeof configured === 'string' ? resolve(dirname(configFiles[0]!), configured) : undefined
  return flags['client-ca-file'] ?? path
}
