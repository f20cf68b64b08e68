import type { X509Certificate } from 'node:crypto'

/** Whether both are one CA, whatever their terms. Only the holder of its key can make a certificate that passes. */
export function isSameCa(one: X509Certificate, other: X509Certificate): boolean {
  const isAlike = one.subject === other.subject && one.publicKey.equals(other.publicKey)
  return isAlike && (one.raw.equals(other.raw) || (isSelfSigned(one) && isSelfSigned(other)))
}

export function isSelfSigned(certificate: X509Certificate): boolean {
  return certificate.verify(certificate.publicKey)
}
