import type { X509Certificate } from 'node:crypto'
import type { ChangeOf } from '../../../../protocol/change.ts'
import type { renewCertificates as spec } from '../../../../protocol/modules/addresses.ts'
import type { ArgsOf } from '../../../../protocol/modules/spec.ts'
import type { Signing } from '../../../../protocol/signing.ts'
import { readKubelet } from '../../../cluster/kubelet.ts'
import { findEtcd } from '../../../cluster/local-etcd.ts'
import { certificateFolders, certificatesBelow, etcdFiles, kubeconfigFiles } from '../../../cluster/pki.ts'
import { withSigner, type Signer } from '../../../cluster/signing.ts'
import { isControlPlane } from '../../../cluster/static-pods.ts'
import { editFields } from '../../../formats/address-fields.ts'
import { certificatesIn, daysLeft, withCertificate } from '../../../formats/certificate.ts'
import type { Host } from '../../../host/host.ts'
import type { Plan, Planner } from '../../module.ts'

type Args = ArgsOf<typeof spec> & Signing

export const renewCertificates: Planner<Args> = (args, host) =>
  isControlPlane(host) || findEtcd(host)
    ? withSigner(args, host, (signer) => renew(args, host, signer))
    : { result: { skipped: true, files: [], etcd: false, msg: 'This host is not a control plane or an etcd host' } }

function renew({ within_days, preflight }: Args, host: Host, signer: Signer): Plan {
  const isDue = (certificate: X509Certificate) => daysLeft(certificate) < within_days
  const changes: ChangeOf<'write'>[] = []
  const left: string[] = []
  const warnings: string[] = []
  const leave = (path: string, certificate: X509Certificate, reason: string) => {
    left.push(path)
    warnings.push(`${path} is left alone, since ${reason}: ${expiry(certificate)}.`)
  }
  const renewed = (pem: string, certificate: X509Certificate, path: string) => {
    const copy = signer.reissue(certificate, path)
    if (!copy) leave(path, certificate, signer.lackOfKey(certificate))
    return copy && withCertificate(pem, copy)
  }

  for (const { path, text, certificate } of certificatesBelow(host, certificateFolders(host))) {
    if (!isDue(certificate)) continue
    const isOurs = !certificate.ca && signer.issuerOf(certificate)
    if (!isOurs) leave(path, certificate, certificate.ca ? 'it is a CA' : 'it is from another CA')
    const content = isOurs && renewed(text, certificate, path)
    if (content) changes.push({ kind: 'write', path, content, why: expiry(certificate) })
  }

  const kubelets = host.files.realpath(readKubelet(host).kubeconfig)
  for (const { path } of kubeconfigFiles(host).filter((file) => file.path !== kubelets)) {
    let why: string | undefined
    const content = editFields(
      host.files.readText(path)!,
      (field) => field.endsWith('.user.client-certificate-data'),
      (data) => {
        const pem = Buffer.from(data, 'base64').toString()
        const [certificate] = certificatesIn(pem)
        const copy =
          certificate && isDue(certificate) && signer.issuerOf(certificate) && renewed(pem, certificate, path)
        if (!copy) return data
        why = expiry(certificate)
        return Buffer.from(copy).toString('base64')
      },
    )
    if (why) changes.push({ kind: 'write', path, content, why })
  }
  const files = changes.map(({ path }) => path)
  const etcd = etcdFiles(host, 'cert-file', 'peer-cert-file').some((path) => files.includes(host.files.realpath(path)))
  return preflight ? {} : { changes, warnings, result: { files, left, etcd } }
}

export function expiry(certificate: X509Certificate): string {
  return `it ${daysLeft(certificate) < 0 ? 'expired' : 'expires'} on ${new Date(certificate.validTo).toISOString().slice(0, 10)}`
}
