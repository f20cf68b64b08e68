import { dirname, resolve } from 'node:path'
import type { HasFiles } from '../api/host.ts'
import { fieldAt } from '../formats/fields.ts'
import { readKubelet } from './kubelet.ts'

/** The file with the CA by which kubelet knows its clients. */
export function kubeletClientCa(host: HasFiles): string | undefined {
  const { flags, config, configFiles } = readKubelet(host)
  const configured = fieldAt(config, ['authentication', 'x509', 'clientCAFile'])
  const path = typeof configured === 'string' ? resolve(dirname(configFiles[0]!), configured) : undefined
  return flags['client-ca-file'] ?? path
}
