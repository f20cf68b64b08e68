// Where a host keeps each of kubeadm's certificates, and which of their names it depends on.
import { join } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import { parseAddress } from '#agent/formats/address.ts'
import { serverOf } from '#agent/kubeadm/credentials.ts'
import { findEtcd, listed } from '#agent/kubeadm/local-etcd.ts'
import { etcdFiles, fileOfFlag, kubeconfigFiles, pkiDir } from '#agent/kubeadm/pki.ts'
import { findStaticPod, flagsOf, isControlPlane } from '#agent/kubeadm/static-pods.ts'

const API_SERVER_FLAGS: Record<string, string> = {
  apiserver: 'tls-cert-file',
  'apiserver-kubelet-client': 'kubelet-client-certificate',
  'apiserver-etcd-client': 'etcd-certfile',
  'front-proxy-client': 'proxy-client-cert-file',
}

/** Undefined if the host has no use for it. */
export function locateCertificate(host: Host, name: string): string | undefined {
  const ifThere = (path: string) => (host.files.stat(path) ? path : undefined)
  if (name === 'etcd-server') return etcdFiles(host, 'cert-file')[0]
  if (name === 'etcd-peer') return etcdFiles(host, 'peer-cert-file')[0]
  if (name === 'etcd-healthcheck-client') return ifThere(join(pkiDir(host), 'etcd/healthcheck-client.crt'))
  if (!isControlPlane(host)) return undefined
  if (name === 'super-admin.conf') return ifThere(`/etc/kubernetes/${name}`)
  if (name.endsWith('.conf')) return `/etc/kubernetes/${name}`
  return fileOfFlag(host, 'kube-apiserver', API_SERVER_FLAGS[name]!) ?? ifThere(join(pkiDir(host), `${name}.crt`))
}

/** Whether this host's files show that clients reach the server by that name. */
export function isNameInUse(host: Host, certificate: string, name: string): boolean {
  const address = parseAddress(name)
  const isIn = (urls: (string | undefined)[]) =>
    urls.some((url = '') => URL.canParse(url) && new URL(url).hostname.replace(/^\[|\]$/g, '') === name)
  if (certificate !== 'apiserver') {
    const { flags = {}, peerUrls = [] } = findEtcd(host) ?? {}
    const clientUrls = [...listed(flags['advertise-client-urls']), ...listed(flags['listen-client-urls'])]
    return isIn(certificate === 'etcd-peer' ? peerUrls : clientUrls)
  }
  const pod = findStaticPod(host, 'kube-apiserver')
  const flags = pod ? flagsOf(pod) : {}
  // Pods use the Service `kubernetes`, which has the first address of the range.
  const isService = listed(flags['service-cluster-ip-range']).some(
    (range) => address && parseAddress(range.split('/')[0]!)?.bits === address.bits - 1n,
  )
  return (
    isService ||
    /^kubernetes(?:$|\.default\b)/.test(name) ||
    name === flags['advertise-address'] ||
    isIn(kubeconfigFiles(host).map(({ path }) => serverOf(host.files, path)))
  )
}
