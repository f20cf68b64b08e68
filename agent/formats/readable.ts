import { CERTIFICATE, certificatesIn, describeCertificate } from './certificate.ts'

const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g
const EMBEDDED = /((?:client-key|client-certificate|certificate-authority)-data["']?:\s*["']?)([\w+/=]+)/g

/** A file as a diff shows it: certificates in words, and no private key, since none may leave the host. */
export function readable(text: string): string {
  return text
    .replace(PRIVATE_KEY, '(a private key)')
    .replace(CERTIFICATE, (pem) => describe(pem) ?? pem)
    .replace(EMBEDDED, (_, field: string, data: string) => {
      const words = describe(Buffer.from(data, 'base64').toString())?.replace(/\n +/g, ', ')
      return `${field}(${words ?? 'hidden'})`
    })
}

function describe(pem: string): string | undefined {
  const [certificate] = certificatesIn(pem)
  return certificate && describeCertificate(certificate)
}
