import { X509Certificate } from 'node:crypto'
import { refuse } from '#lib/errors.ts'
import type { Signing, SigningRequest } from '#protocol/signing.ts'
import type { HasFiles } from '../api/host.ts'
import type { Plan } from '../api/plan.ts'
import { daysLeft, namesOf, withCertificate } from '../formats/certificate.ts'
import { reissue, type Authority } from '../formats/reissue.ts'
import { authoritiesOf, keyPathOf, withKey } from './authorities.ts'
import { pkiDir, type CertificateFile } from './pki.ts'

/** The plan, or else the requests that another host must sign for it. */
export async function withSigner(
  args: Signing,
  host: HasFiles,
  plan: (signer: Signer) => Plan | Promise<Plan>,
): Promise<Plan> {
  const signer = new Signer(host, args)
  const planned = await plan(signer)
  return signer.requests.length > 0 ? { result: { signing_requests: signer.requests } } : planned
}

/** Reissues certificates from the CA that made them. `what` names a certificate in a refusal. */
export class Signer {
  readonly requests: SigningRequest[] = []
  readonly #host: HasFiles
  readonly #signing: Signing
  readonly #authorities: CertificateFile[]

  constructor(host: HasFiles, signing: Signing = {}) {
    this.#host = host
    this.#signing = signing
    this.#authorities = authoritiesOf(host)
  }

  issuerOf(certificate: X509Certificate): CertificateFile | undefined {
    return this.#authorities.find((ca) => certificate.verify(ca.certificate.publicKey))
  }

  /** Undefined if this host lacks the CA's key. */
  authorityOf(certificate: X509Certificate, what: string): Authority | undefined {
    const ca = this.issuerOf(certificate)
    if (!ca)
      refuse(`${what} was not issued by a CA in ${pkiDir(this.#host)}`, 'Have it reissued by the CA that made it.')
    if (daysLeft(ca.certificate) < 0 && !this.#signing.hasValidCa)
      refuse(`The CA ${ca.path} has expired`, 'Run renew-ca, which renews it and the certificates that it has issued.')
    return withKey(this.#host, ca)
  }

  /** In PEM. Undefined if no host has the CA's key. */
  reissue(old: X509Certificate, what: string, names?: string[]): string | undefined {
    const authority = this.authorityOf(old, what)
    if (authority) return reissue(old, authority, { names })
    const id = [old.fingerprint256, ...(names ?? [])].join(' ')
    if (this.#signing.ask) {
      this.requests.push({ id, certificate: old.toString(), names })
      return old.toString()
    }
    const pem = this.#signing.signed?.[id]
    const copy = pem ? new X509Certificate(pem) : undefined
    if (copy && (this.issuerOf(copy) !== this.issuerOf(old) || !copy.publicKey.equals(old.publicKey)))
      refuse(`What another host has signed is no copy of ${what}`, 'Check the hosts that have the key of its CA.')
    return copy?.toString()
  }

  /** The write that gives a file exactly these names, unless it has them. Without a key, an `optional` one is left. */
  withNames({ path, text, certificate }: CertificateFile, wanted: string[], optional = false) {
    const [old, names] = [namesOf(certificate), [...new Set(wanted)]]
    const added = names.filter((name) => !old.includes(name))
    const removed = old.filter((name) => !names.includes(name))
    if (added.length + removed.length === 0) return undefined
    const pem = this.reissue(certificate, path, names)
    if (!pem && optional) return undefined
    if (!pem) {
      const hint = 'Add the host that has the key to the inventory, or copy the key here for this run.'
      refuse(`${path} must be reissued, and ${this.lackOfKey(certificate)}`, hint)
    }
    const why = [added.length > 0 && `add ${added.join(', ')}`, removed.length > 0 && `drop ${removed.join(', ')}`]
    return { path, content: withCertificate(text, pem), why: why.filter(Boolean).join('; ') }
  }

  lackOfKey(certificate: X509Certificate): string {
    const ca = this.issuerOf(certificate)!
    const path = keyPathOf(this.#host, ca)
    const fault = this.#host.files.stat(path) ? `is not the key of ${ca.path}` : 'is missing'
    return `${path} ${fault}, and no other host that answered has that key`
  }
}
