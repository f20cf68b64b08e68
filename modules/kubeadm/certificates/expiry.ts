import type { X509Certificate } from 'node:crypto'
import { daysLeft } from '#agent/formats/certificate.ts'

export function expiry(certificate: X509Certificate): string {
  return `it ${daysLeft(certificate) < 0 ? 'expired' : 'expires'} on ${new Date(certificate.validTo).toISOString().slice(0, 10)}`
}
