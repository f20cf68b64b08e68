import { X509Certificate } from 'node:crypto'
import { NodemendError } from '../../../../protocol/errors.ts'
import type { SigningRequest } from '../../../../protocol/signing.ts'
import { Signer } from '../../../cluster/signing.ts'
import { namesOf } from '../../../formats/certificate.ts'
import type { Planner } from '../../module.ts'

/** For another host, which is not trusted: a copy keeps its key and subject, and gains no name but the `allowed` ones. */
export const signCertificates: Planner<{ requests: SigningRequest[]; allowed: string[] }> = (
  { requests, allowed },
  host,
) => {
  const signer = new Signer(host)
  const signed = requests.flatMap(({ id, certificate, names }) => {
    const old = new X509Certificate(certificate)
    const what = `The certificate of ${old.subject?.replaceAll('\n', ', ')}`
    const pem = !old.ca && signer.issuerOf(old) && signer.reissue(old, what, names)
    const stranger = names?.find((name) => !allowed.includes(name) && !namesOf(old).includes(name))
    if (pem && stranger) {
      throw new NodemendError('refused', `${what} would gain the name ${stranger}, which this run did not ask for`, {
        hint: "If it is to have that name, copy the CA's key to its host for this run.",
      })
    }
    return pem ? [[id, pem] as const] : []
  })
  return { result: { signed: Object.fromEntries(signed) } }
}
