import { createPublicKey, X509Certificate } from 'node:crypto'
import { join } from 'node:path'
import type { Files, Host } from '#agent/api/host.ts'
import { pkiDir } from '#agent/kubeadm/pki.ts'
import { orUndefined, sha256 } from '#lib/data.ts'

/** What every control plane has the same of. */
export const SHARED_KEYS = /^(?:(?:ca|front-proxy-ca|etcd\/ca)\.(?:crt|key)|sa\.(?:pub|key))$/
/** What a join issues anew. */
export const ISSUED =
  /^(?:apiserver(?:-kubelet-client|-etcd-client)?|front-proxy-client|etcd\/(?:server|peer|healthcheck-client))\.(?:crt|key)$/

export const KUBECONFIGS = ['kubelet', 'admin', 'controller-manager', 'scheduler'].map(
  (name) => `/etc/kubernetes/${name}.conf`,
)

/** A reset empties it, so a folder that a flag merely points into, such as /etc/ssl, must not pass for it. */
export function pkiDirOf(host: Host): string {
  const folder = pkiDir(host)
  const isKubeadms = ['apiserver.crt', 'sa.pub'].every((name) => host.files.stat(join(folder, name)))
  return isKubeadms ? folder : '/etc/kubernetes/pki'
}

/** The relative paths of the files in a folder and its subfolders. */
export function filesBelow(files: Files, folder: string): string[] {
  return files.list(folder).flatMap((name) => {
    const path = join(folder, name)
    if (files.lstat(path)?.type === 'directory') return filesBelow(files, path).map((below) => join(name, below))
    return files.stat(path)?.type === 'file' ? name : []
  })
}

/** Tells whether two hosts have the same keys without showing them. A damaged file counts as missing. */
export function sharedKeyHashes(files: Files, folder: string): Record<string, string> {
  const names = filesBelow(files, folder).filter((name) => SHARED_KEYS.test(name))
  const hash = (name: string) =>
    (name.endsWith('.crt') ? fingerprintOf : publicKeyHash)(files.read(join(folder, name))!)
  return Object.fromEntries(names.flatMap((name) => orUndefined(() => [[name, hash(name)]]) ?? []))
}

export function fingerprintOf(certificate: string | Buffer): string {
  return sha256(new X509Certificate(certificate).raw)
}

/** Of a certificate or either half of a key. It is what kubeadm pins a CA by. */
export function publicKeyHash(pem: string | Buffer): string {
  const key = pem.includes('CERTIFICATE') ? new X509Certificate(pem).publicKey : createPublicKey(pem)
  return sha256(key.export({ type: 'spki', format: 'der' }))
}
