import type { X509Certificate } from 'node:crypto'
import { sha256 } from '../data.ts'

/** Made of the CA's public key, so that it stays the same when the CA is signed again. */
export function clusterIdOf(certificate: X509Certificate): string {
  return sha256(certificate.publicKey.export({ type: 'spki', format: 'der' })).slice(0, 8)
}
