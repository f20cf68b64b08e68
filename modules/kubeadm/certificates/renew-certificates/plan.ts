import type { X509Certificate } from 'node:crypto'
import type { Host, Plan, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { editFields } from '#agent/formats/address-fields.ts'
import { certificatesIn, daysLeft, withCertificate } from '#agent/formats/certificate.ts'
import { readKubelet } from '#agent/kubeadm/kubelet.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { certificateFolders, certificatesBelow, etcdFiles, kubeconfigFiles } from '#agent/kubeadm/pki.ts'
import { withSigner, type Signer } from '#agent/kubeadm/signing.ts'
import { isControlPlane } from '#agent/kubeadm/static-pods.ts'
import type { ChangeOf } from '#protocol/change.ts'
import { expiry } from '../expiry.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.renewCertificates>

export const renewCertificates: Planner<typeof specs.renewCertificates> = (args, host) =>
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
    if (!isOurs)
      leave(
        path,
        certificate,
        certificate.ca ? "it is a CA (renew-ca renews the cluster's own)" : 'it is from another CA',
      )
    const content = isOurs && renewed(text, certificate, path)
    if (content) changes.push({ kind: 'write', path, content, why: expiry(certificate) })
  }

  const kubeletConfig = host.files.realpath(readKubelet(host).kubeconfig)
  for (const { path } of kubeconfigFiles(host).filter((file) => file.path !== kubeletConfig)) {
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
