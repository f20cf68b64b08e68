import type { X509Certificate } from 'node:crypto'
import type { ChangeOf } from '../../../../protocol/change.ts'
import type { renewCertificates as spec } from '../../../../protocol/modules/addresses.ts'
import { readKubelet } from '../../../cluster/kubelet.ts'
import { authorityFiles, authorityOf, kubeconfigFiles, pkiDir, readCertificate } from '../../../cluster/pki.ts'
import { findStaticPod } from '../../../cluster/static-pods.ts'
import { editFields } from '../../../formats/address-fields.ts'
import { certificatesIn, daysLeft, reissue, withCertificate } from '../../../formats/certificate.ts'
import { walk } from '../../../host/files.ts'
import type { Module } from '../../module.ts'

export const renewCertificates: Module<typeof spec> = ({ within_days, preflight }, host) => {
  if (!findStaticPod(host, 'kube-apiserver'))
    return { result: { skipped: true, files: [], msg: 'This host is not a control plane' } }
  const authorities = authorityFiles(host)
  const isDue = (certificate: X509Certificate) => daysLeft(certificate) < within_days
  const isOurs = (certificate: X509Certificate) =>
    authorities.some((ca) => certificate.verify(ca.certificate.publicKey))
  const renewed = (pem: string, certificate: X509Certificate, path: string) =>
    withCertificate(pem, reissue(certificate, authorityOf(host, certificate, path)))
  const changes: ChangeOf<'write'>[] = []
  const warnings: string[] = []

  for (const [found] of walk(host.files, host.files.realpath(pkiDir(host)))) {
    const file = found.endsWith('.crt') ? readCertificate(host, found) : undefined
    if (!file || !isDue(file.certificate)) continue
    const { path, text, certificate } = file
    if (!certificate.ca && isOurs(certificate))
      changes.push({ kind: 'write', path, content: renewed(text, certificate, path), why: expiry(certificate) })
    else
      warnings.push(
        `${path} is left alone, since it is ${certificate.ca ? 'a CA' : 'from another CA'}: ${expiry(certificate)}.`,
      )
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
        if (!certificate || !isDue(certificate) || !isOurs(certificate)) return data
        why = expiry(certificate)
        return Buffer.from(renewed(pem, certificate, path)).toString('base64')
      },
    )
    if (why) changes.push({ kind: 'write', path, content, why })
  }
  return preflight ? {} : { changes, warnings, result: { files: changes.map(({ path }) => path) } }
}

export function expiry(certificate: X509Certificate): string {
  return `it ${daysLeft(certificate) < 0 ? 'expired' : 'expires'} on ${new Date(certificate.validTo).toISOString().slice(0, 10)}`
}
