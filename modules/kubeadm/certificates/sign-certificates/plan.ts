import { X509Certificate } from 'node:crypto'
import type { Planner } from '#agent/api/plan.ts'
import { namesOf } from '#agent/formats/certificate.ts'
import { Signer } from '#agent/kubeadm/signing.ts'
import { refuse } from '#lib/errors.ts'
import type * as specs from './spec.ts'

/** For another host, which is not trusted: a copy keeps its key and subject, and gains no name but the `allowed` ones. */
export const signCertificates: Planner<typeof specs.signCertificates> = ({ requests, allowed }, host) => {
  // A host refuses an expired CA before it asks another.
  const signer = new Signer(host, { hasValidCa: true })
  const signed = requests.flatMap(({ id, certificate, names }) => {
    const old = new X509Certificate(certificate)
    const what = `The certificate of ${old.subject?.replaceAll('\n', ', ')}`
    const pem = !old.ca && signer.issuerOf(old) && signer.reissue(old, what, names)
    const unrequested = names?.find((name) => !allowed.includes(name) && !namesOf(old).includes(name))
    if (pem && unrequested) {
      refuse(
        `${what} would gain the name ${unrequested}, which this run did not ask for`,
        "If it is to have that name, copy the CA's key to its host for this run.",
      )
    }
    return pem ? [[id, pem] as const] : []
  })
  return { result: { signed: Object.fromEntries(signed) } }
}
