// The CAs that a host trusts, and their keys where it has them.
import { join } from 'node:path'
import { groupBy } from '#lib/data.ts'
import type { AuthorityName } from '#protocol/signing.ts'
import type { HasFiles } from '../api/host.ts'
import type { Authority } from '../formats/reissue.ts'
import { apiServersEtcd } from './etcd-access.ts'
import { etcdFiles, pkiDir, privateKeyIn, readCertificate, type CertificateFile } from './pki.ts'

/** kubeadm's three, and those of an etcd that kubeadm did not set up. */
export function authoritiesOf(host: HasFiles): (CertificateFile & { name: AuthorityName })[] {
  const dir = pkiDir(host)
  const read = (name: AuthorityName, ...paths: (string | undefined)[]) =>
    paths.flatMap((path) => readCertificate(host, path) ?? []).map((file) => ({ ...file, name }))
  const all = [
    ...read('cluster', join(dir, 'ca.crt')),
    ...read('etcd', join(dir, 'etcd/ca.crt')),
    ...read('front-proxy', join(dir, 'front-proxy-ca.crt')),
    ...read(
      'etcd',
      ...etcdFiles(host, 'trusted-ca-file', 'peer-trusted-ca-file'),
      apiServersEtcd(host.files)?.client.ca,
    ),
  ]
  return groupBy(all, ({ name, path }) => `${name} ${path}`).map(([first]) => first!)
}

/** Undefined if the host lacks the CA's key. */
export function withKey(host: HasFiles, ca: CertificateFile): Authority | undefined {
  const key = privateKeyIn(host.files.readText(keyPathOf(host, ca)))
  return key && ca.certificate.checkPrivateKey(key) ? { certificate: ca.certificate, key } : undefined
}

/** kubeadm pairs ca.crt with ca.key, and cfssl, kubespray and KubeKey pair ca.pem with ca-key.pem. */
export function keyPathOf({ files }: HasFiles, { path }: CertificateFile): string {
  const stem = path.replace(/\.\w+$/, '')
  const names = path.endsWith('.pem') ? [`${stem}-key.pem`, `${stem}.key`] : [`${stem}.key`, `${stem}-key.pem`]
  return names.find((name) => files.stat(name)) ?? names[0]!
}
