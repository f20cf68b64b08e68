// The certificates, keys and kubeconfigs that kubeadm makes, and what each is for.
import { join } from 'node:path'
import type { HasFiles } from '../api/host.ts'
import { pkiDir } from './pki.ts'

/** Each is NAME.crt and NAME.key in the PKI's folder. */
export const AUTHORITIES = ['ca', 'front-proxy-ca', 'etcd/ca'] as const
export type AuthorityFile = (typeof AUTHORITIES)[number]

export interface Profile {
  ca: AuthorityFile
  /** Without one, the node's name. */
  commonName?: string
  organization?: string
  usages?: ('server' | 'client')[]
  /** Those that name its certificate and its key. */
  flags?: [string, string]
}

/** Before Kubernetes 1.29 it is system:masters. */
export const ADMINS = 'kubeadm:cluster-admins'

export const LEAVES: Record<string, Profile> = {
  apiserver: {
    ca: 'ca',
    commonName: 'kube-apiserver',
    usages: ['server'],
    flags: ['tls-cert-file', 'tls-private-key-file'],
  },
  'apiserver-kubelet-client': {
    ca: 'ca',
    commonName: 'kube-apiserver-kubelet-client',
    organization: ADMINS,
    flags: ['kubelet-client-certificate', 'kubelet-client-key'],
  },
  'front-proxy-client': {
    ca: 'front-proxy-ca',
    commonName: 'front-proxy-client',
    flags: ['proxy-client-cert-file', 'proxy-client-key-file'],
  },
  'apiserver-etcd-client': {
    ca: 'etcd/ca',
    commonName: 'kube-apiserver-etcd-client',
    flags: ['etcd-certfile', 'etcd-keyfile'],
  },
  'etcd/server': { ca: 'etcd/ca', usages: ['server', 'client'], flags: ['cert-file', 'key-file'] },
  'etcd/peer': { ca: 'etcd/ca', usages: ['server', 'client'], flags: ['peer-cert-file', 'peer-key-file'] },
  'etcd/healthcheck-client': { ca: 'etcd/ca', commonName: 'kube-etcd-healthcheck-client' },
}

/** In /etc/kubernetes. kubelet's is a thing of its own. */
export const KUBECONFIGS: Record<string, Profile> = {
  'admin.conf': { ca: 'ca', commonName: 'kubernetes-admin', organization: ADMINS },
  'super-admin.conf': { ca: 'ca', commonName: 'kubernetes-super-admin', organization: 'system:masters' },
  'controller-manager.conf': { ca: 'ca', commonName: 'system:kube-controller-manager' },
  'scheduler.conf': { ca: 'ca', commonName: 'system:kube-scheduler' },
}

const SHARED_FILES = {
  'ca.crt': ['client-ca-file', 'root-ca-file', 'cluster-signing-cert-file'],
  'ca.key': ['cluster-signing-key-file'],
  'front-proxy-ca.crt': ['requestheader-client-ca-file'],
  'etcd/ca.crt': ['etcd-cafile', 'trusted-ca-file', 'peer-trusted-ca-file'],
  'sa.key': ['service-account-signing-key-file', 'service-account-private-key-file'],
  'sa.pub': ['service-account-key-file'],
}
const KUBECONFIG_FLAGS = ['kubeconfig', 'authentication-kubeconfig', 'authorization-kubeconfig']

/** A folder that a flag or a volume merely points to does not pass for it. */
export function kubeadmsPkiDir(host: HasFiles): string {
  const folder = pkiDir(host)
  const isKubeadms = ['apiserver.crt', 'sa.key', 'sa.pub'].some((name) => host.files.stat(join(folder, name)))
  return isKubeadms ? folder : '/etc/kubernetes/pki'
}

/** Each file, whether or not it is there, with the flags that kubeadm gives it to. */
export function kubeadmsCredentials(host: HasFiles): { path: string; flags: string[] }[] {
  const dir = kubeadmsPkiDir(host)
  return [
    ...Object.entries(SHARED_FILES).map(([name, flags]) => ({ path: join(dir, name), flags })),
    ...Object.entries(LEAVES).flatMap(([name, { flags = [] }]) =>
      ['crt', 'key'].map((ending, index) => ({
        path: join(dir, `${name}.${ending}`),
        flags: flags.slice(index, index + 1),
      })),
    ),
    ...Object.keys(KUBECONFIGS).map((name) => ({
      path: `/etc/kubernetes/${name}`,
      flags: name.includes('admin') ? [] : KUBECONFIG_FLAGS,
    })),
  ]
}

export function isKubeadmsCredential(host: HasFiles, path: string): boolean {
  const real = host.files.realpath(path)
  return kubeadmsCredentials(host).some((each) => host.files.realpath(each.path) === real)
}
