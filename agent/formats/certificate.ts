import { X509Certificate } from 'node:crypto'
import { oncePerKey, orUndefined } from '#lib/data.ts'
import { parseAddress } from './address.ts'

export const DAY_MS = 86_400_000
export const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g

/** Several readers look at the same few, and OpenSSL is slow to parse one. */
const parsed = oncePerKey((pem) => orUndefined(() => new X509Certificate(pem)))

/** Every certificate in a PEM text. */
export function certificatesIn(text: string | undefined): X509Certificate[] {
  return (text?.match(CERTIFICATE) ?? []).flatMap((pem) => parsed(pem) ?? [])
}

/** The text with its first certificate replaced; a chain or a key after it stays. */
export function withCertificate(text: string, pem: string): string {
  return text.replace(new RegExp(CERTIFICATE.source), () => pem.trimEnd())
}

/** Its host names and addresses, each address in its one spelling. */
export function namesOf(certificate: X509Certificate): string[] {
  // A name with a comma or another odd character comes as a JSON string, with the comma escaped.
  const names = certificate.subjectAltName?.matchAll(/(?<=^|, )(DNS|IP Address):([^,]*)/g) ?? []
  return [...names].flatMap(([, type, name = '']) => {
    if (type === 'DNS') return name.startsWith('"') ? (JSON.parse(name) as string) : name
    return parseAddress(name)?.text ?? []
  })
}

export function daysLeft(certificate: X509Certificate): number {
  return (Date.parse(certificate.validTo) - Date.now()) / DAY_MS
}

/** For a diff, where the base64 says nothing. */
export function describeCertificate(certificate: X509Certificate): string {
  const lines = [
    `certificate of ${certificate.subject?.replaceAll('\n', ', ')}`,
    `  issued by ${certificate.issuer?.replaceAll('\n', ', ')}`,
    `  serial ${certificate.serialNumber}`,
    `  valid until ${new Date(certificate.validTo).toISOString().slice(0, 10)}`,
    ...namesOf(certificate).map((name) => `  for ${name}`),
  ]
  return lines.join('\n')
}
