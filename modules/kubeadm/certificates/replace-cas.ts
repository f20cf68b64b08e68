// Puts renewed CAs in the place of their other copies. All else in a text stays as it is.
import type { X509Certificate } from 'node:crypto'
import { editFields } from '#agent/formats/address-fields.ts'
import { CERTIFICATE, certificatesIn } from '#agent/formats/certificate.ts'
import { badArguments } from '#lib/errors.ts'
import { isSameCa } from './same-ca.ts'

export function parseCas(pems: string[]): X509Certificate[] {
  return pems.map((pem) => {
    const [certificate] = certificatesIn(pem)
    if (certificate) return certificate
    throw badArguments('`certificates` holds something that is no certificate', 'Give it what sign_cas has registered.')
  })
}

export function replaceInPem(text: string, cas: X509Certificate[]): string {
  return text.replace(CERTIFICATE, (pem) => {
    const [old] = certificatesIn(pem)
    const renewed = old && cas.find((ca) => isSameCa(ca, old) && !ca.raw.equals(old.raw))
    return renewed ? renewed.toString().trimEnd() : pem
  })
}

export function replaceInKubeconfig(text: string, cas: X509Certificate[]): string {
  return editFields(
    text,
    (field) => field.endsWith('.cluster.certificate-authority-data'),
    (data) => {
      const pem = Buffer.from(data, 'base64').toString()
      const replaced = replaceInPem(pem, cas)
      return replaced === pem ? data : Buffer.from(replaced).toString('base64')
    },
  )
}
