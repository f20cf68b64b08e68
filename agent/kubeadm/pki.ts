import { createPrivateKey, type X509Certificate } from 'node:crypto'
import { dirname, join } from 'node:path'
import { oncePerKey, orUndefined } from '#lib/data.ts'
import type { HasFiles, Host } from '../api/host.ts'
import { certificatesIn } from '../formats/certificate.ts'
import { walk } from '../os/files.ts'
import { apiServersEtcd } from './etcd-access.ts'
import { readKubelet } from './kubelet.ts'
import { findEtcd } from './local-etcd.ts'
import { findStaticPod, flagsOf, hostPathOf } from './static-pods.ts'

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

/** The files on the host that these flags of its etcd member name. */
export function etcdFiles(host: HasFiles, ...flags: string[]): string[] {
  const etcd = findEtcd(host)
  return etcd ? [...new Set(flags.flatMap((flag) => etcd.flags[flag] || []).map(etcd.hostPath))] : []
}

/** With symlinks resolved: kubeadm's, then those of an etcd that kubeadm did not set up. */
export function certificateFolders(host: HasFiles): string[] {
  const { files } = host
  const pki = files.realpath(pkiDir(host))
  const etcds = [...etcdFiles(host, 'cert-file', 'peer-cert-file'), apiServersEtcd(files)?.client.cert ?? []].flat()
  const others = etcds
    .map((path) => files.realpath(dirname(path)))
    .filter((folder) => !`${folder}/`.startsWith(`${pki}/`))
  return [pki, ...new Set(others)]
}

/** Those in these folders and below. Links are passed over, since they lead to one of these or to another's. */
export function certificatesBelow(host: HasFiles, folders: string[]): CertificateFile[] {
  const found = folders.flatMap((folder) => [...walk(host.files, folder)])
  const paths = found.flatMap(([path, { type }]) => (type === 'file' && /\.(?:crt|pem)$/.test(path) ? path : []))
  return [...new Set(paths)].flatMap((path) => readCertificate(host, path) ?? [])
}

const parsedKey = oncePerKey((pem) => orUndefined(() => createPrivateKey(pem)))

export function privateKeyIn(pem: string | Buffer | undefined) {
  return parsedKey(String(pem ?? ''))
}

/** The node's own kubeconfigs, and those of root and the login user, which may also name other clusters. */
export function kubeconfigFiles(host: Pick<Host, 'files' | 'login'>): { path: string; personal: boolean }[] {
  const { files, login } = host
  const names = files.list('/etc/kubernetes').filter((name) => name.endsWith('.conf'))
  const own = names.map((name) => `/etc/kubernetes/${name}`)
  const personal = ['/root', login.home].map((home) => join(home, '.kube/config'))
  const found = new Map<string, boolean>()
  for (const path of [...own, readKubelet(host).kubeconfig, ...personal]) {
    const isKubeconfig = files.stat(path)?.type === 'file' && /\bclusters\b/.test(files.readText(path)!)
    if (isKubeconfig && !found.has(files.realpath(path))) found.set(files.realpath(path), personal.includes(path))
  }
  return [...found].map(([path, isPersonal]) => ({ path, personal: isPersonal }))
}
