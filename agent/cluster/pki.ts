import { createPrivateKey, type X509Certificate } from 'node:crypto'
import { dirname, join } from 'node:path'
import { NodemendError } from '../../protocol/errors.ts'
import { certificatesIn, daysLeft, namesOf, reissue, withCertificate, type Authority } from '../formats/certificate.ts'
import type { Host } from '../host/host.ts'
import { readKubelet } from './kubelet.ts'
import { findStaticPod, flagsOf, hostPathOf } from './static-pods.ts'

type HasFiles = Pick<Host, 'files'>

/** The first certificate of a file. */
export interface CertificateFile {
  path: string
  text: string
  certificate: X509Certificate
}

export function readCertificate({ files }: HasFiles, path: string | undefined): CertificateFile | undefined {
  const text = path && files.stat(path)?.type === 'file' ? files.readText(path) : undefined
  const [certificate] = certificatesIn(text)
  return certificate && { path: path!, text: text!, certificate }
}

/** The file on the host that a flag of a static pod names. */
export function fileOfFlag(host: HasFiles, component: string, flag: string): string | undefined {
  const pod = findStaticPod(host, component)
  const path = pod && flagsOf(pod)[flag]
  return pod && path ? hostPathOf(pod, path) : undefined
}

export function pkiDir(host: HasFiles): string {
  return dirname(fileOfFlag(host, 'kube-apiserver', 'client-ca-file') ?? '/etc/kubernetes/pki/ca.crt')
}

/** The cluster's CA first, then those of etcd and the front proxy where the host has them. */
export function authorityFiles(host: HasFiles): CertificateFile[] {
  const dir = pkiDir(host)
  return ['ca.crt', 'etcd/ca.crt', 'front-proxy-ca.crt'].flatMap((name) => readCertificate(host, join(dir, name)) ?? [])
}

/** The CA on this host that issued the certificate, with its key. `what` names the certificate in a refusal. */
export function authorityOf(host: HasFiles, certificate: X509Certificate, what: string): Authority {
  const ca = authorityFiles(host).find((each) => certificate.verify(each.certificate.publicKey))
  if (!ca)
    throw refusal(`${what} was not issued by a CA in ${pkiDir(host)}`, 'Have it reissued by the CA that made it.')
  if (daysLeft(ca.certificate) < 0)
    throw refusal(`The CA ${ca.path} has expired`, 'nodemend never replaces a CA; rotate it by hand.')
  const keyPath = ca.path.replace(/\.crt$/, '.key')
  const key = privateKeyIn(host.files.readText(keyPath))
  if (!key || !ca.certificate.checkPrivateKey(key)) {
    const fault = host.files.stat(keyPath) ? `is not the key of ${ca.path}` : 'is missing'
    throw refusal(
      `${what} must be reissued, and ${keyPath} ${fault}`,
      'Copy the key from another control plane or from your external CA for this run.',
    )
  }
  return { certificate: ca.certificate, key }
}

export function privateKeyIn(pem: string | Buffer | undefined) {
  try {
    return createPrivateKey(pem ?? '')
  } catch {
    return undefined
  }
}

/** The new content of a certificate file and what differs, unless it has exactly these names already. */
export function withNames(host: HasFiles, { path, text, certificate }: CertificateFile, wanted: string[]) {
  const [old, names] = [namesOf(certificate), [...new Set(wanted)]]
  const added = names.filter((name) => !old.includes(name))
  const removed = old.filter((name) => !names.includes(name))
  if (added.length + removed.length === 0) return undefined
  const content = withCertificate(text, reissue(certificate, authorityOf(host, certificate, path), { names }))
  const why = [added.length > 0 && `add ${added.join(', ')}`, removed.length > 0 && `drop ${removed.join(', ')}`]
  return { path, content, why: why.filter(Boolean).join('; ') }
}

/** The node's own kubeconfigs, and those of root and the login user, which may also name other clusters. */
export function kubeconfigFiles(host: Pick<Host, 'files' | 'login'>): { path: string; personal: boolean }[] {
  const { files, login } = host
  const own = files
    .list('/etc/kubernetes')
    .filter((name) => name.endsWith('.conf'))
    .map((name) => `/etc/kubernetes/${name}`)
  const personal = ['/root', login.home].map((home) => join(home, '.kube/config'))
  const found = new Map<string, boolean>()
  for (const path of [...own, readKubelet(host).kubeconfig, ...personal]) {
    const isKubeconfig = files.stat(path)?.type === 'file' && /\bclusters\b/.test(files.readText(path)!)
    if (isKubeconfig && !found.has(files.realpath(path))) found.set(files.realpath(path), personal.includes(path))
  }
  return [...found].map(([path, isPersonal]) => ({ path, personal: isPersonal }))
}

function refusal(message: string, hint: string): NodemendError {
  return new NodemendError('refused', message, { hint })
}
