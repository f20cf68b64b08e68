import { dirname, join } from 'node:path'
import type { Files } from '../api/host.ts'
import { clientListeners, findEtcd, isLocalUrl, listed, type LocalEtcd } from './local-etcd.ts'
import { findStaticPod, flagsOf, hostPathOf } from './static-pods.ts'

/** Paths on the host. */
export interface EtcdClient {
  ca?: string
  cert?: string
  key?: string
}

/** The etcd that this host's API server uses. `others` are the separate clusters of `--etcd-servers-overrides`. */
export function apiServersEtcd(files: Files): { urls: string[]; others: string[][]; client: EtcdClient } | undefined {
  const pod = findStaticPod({ files }, 'kube-apiserver')
  if (!pod) return undefined
  const flags = flagsOf(pod)
  const [ca, cert, key] = ['cafile', 'certfile', 'keyfile']
    .map((name) => flags[`etcd-${name}`])
    .map((path) => path && hostPathOf(pod, path))
  const others = listed(flags['etcd-servers-overrides']).map((override) => override.replace(/^.*#/, '').split(';'))
  return { urls: listed(flags['etcd-servers']), others, client: { ca, cert, key } }
}

/** How to reach the host's own member, or without one the members that its API server uses. */
export function etcdAccess(files: Files): { urls: string[]; client: EtcdClient } {
  const [own, used] = [findEtcd({ files }), apiServersEtcd(files)]
  if (!own) return used ?? { urls: [], client: {} }
  const listening = clientListeners(own.flags).map((url) => url.replace(/\/\/(?:0\.0\.0\.0|\[::\]):/, '//127.0.0.1:'))
  const url = listening.find(isLocalUrl) ?? listening[0]
  const clients = clientsOf(own, used?.client)
  const client = clients.find(({ cert, key }) => cert && key && files.stat(cert) && files.stat(key)) ?? clients[0]!
  return { urls: url ? [url] : [], client }
}

/** The likeliest first. A member's own certificate serves too, since its JSON gateway uses that as a client's. */
function clientsOf(etcd: LocalEtcd, apiServers: EtcdClient = {}): EtcdClient[] {
  const file = (flag: string) => etcd.flags[flag] && etcd.hostPath(etcd.flags[flag])
  const ca = file('trusted-ca-file') ?? apiServers.ca ?? file('peer-trusted-ca-file')
  const kubeadms = join(dirname(ca ?? '/'), 'healthcheck-client')
  return [
    { ca, cert: `${kubeadms}.crt`, key: `${kubeadms}.key` },
    { ...apiServers, ca },
    { ca, cert: file('cert-file'), key: file('key-file') },
  ]
}
