// The cluster's ports on a host, and those elsewhere that its settings lead to.
import type { Host } from '#agent/api/host.ts'
import { endpointOf } from '#agent/formats/address-fields.ts'
import { parseCidr, splitHostPort } from '#agent/formats/address.ts'
import { parseSockets, type Socket } from '#agent/formats/proc-net.ts'
import { findApiBalancers, readEndpoints, resolveOn } from '#agent/kubeadm/api-route.ts'
import { apiServersEtcd } from '#agent/kubeadm/etcd-access.ts'
import { readKubelet } from '#agent/kubeadm/kubelet.ts'
import { findEtcd, listed } from '#agent/kubeadm/local-etcd.ts'
import { findStaticPod, flagsOf } from '#agent/kubeadm/static-pods.ts'
import { numberToIp } from '#lib/ip.ts'
import { within } from '#lib/stopping.ts'
import type { Target } from '#protocol/network.ts'
import { addressesFor } from './links.ts'

const TCP_TABLES = ['/proc/net/tcp', '/proc/net/tcp6']
const RESOLVE_SECONDS = 0.5

export function flagsOfComponent(host: Host, name: string): Record<string, string> | undefined {
  const pod = findStaticPod(host, name)
  return pod && flagsOf(pod)
}

/** Where its files say that other hosts find it. */
export function servedPorts(host: Host, nodeAddress: string): Target[] {
  const [api, etcd, kubelet] = [flagsOfComponent(host, 'kube-apiserver'), findEtcd(host), readKubelet(host)]
  const at = (kind: Target['kind'], name: string, port: unknown) =>
    addressesFor(host, name).map((address) => ({ kind, address, port: Number(port) }))
  const atUrl = (kind: Target['kind'], [url]: string[] = []) => {
    const { host: name, port } = splitHostPort(endpointOf(url) ?? '')
    return at(kind, name, port)
  }
  const kubeletPort = kubelet.flags.port ?? (kubelet.config as { port?: number }).port ?? 10250
  return [
    api ? at('api', api['advertise-address'] ?? nodeAddress, api['secure-port'] ?? 6443) : [],
    host.files.stat(kubelet.kubeconfig) ? at('kubelet', nodeAddress, kubeletPort) : [],
    atUrl('etcd', listed(etcd?.flags['advertise-client-urls'])),
    atUrl('etcd-peer', etcd?.peerUrls),
  ]
    .flat()
    .filter(isDiallable)
}

/** The Service `kubernetes` has the first address of the range. */
export function apiService(flags: Record<string, string> | undefined): Target | undefined {
  const { address, prefix = 0 } = parseCidr(listed(flags?.['service-cluster-ip-range'])[0] ?? '') ?? {}
  if (!address) return undefined
  const width = address.family === 4 ? 32 : 128
  const hostBits = BigInt(width - prefix)
  return { kind: 'service', address: numberToIp(((address.bits >> hostBits) << hostBits) + 1n, width), port: 443 }
}

/** What its kubeconfigs, its balancers and its API server connect to. */
export async function configuredTargets(host: Host): Promise<Target[]> {
  const resolved = async (kind: Target['kind'], endpoint = '') => {
    const { host: name, port = 6443 } = splitHostPort(endpoint)
    const addresses = name ? await within(RESOLVE_SECONDS, resolveOn(host, name)).catch(() => []) : []
    const address = addresses.find((each) => !each.includes(':')) ?? addresses[0]
    return address ? [{ kind, address, port: Number(port) }] : []
  }
  const all = await Promise.all([
    ...readEndpoints(host).map(({ endpoint }) => resolved('api', endpoint)),
    ...findApiBalancers(host).flatMap(({ backends }) => backends.map((backend) => resolved('api', backend))),
    ...(apiServersEtcd(host.files)?.urls ?? []).map((url) => resolved('etcd', endpointOf(url))),
  ])
  return all.flat().filter(isDiallable)
}

/** The kernel lists them first, so the many connections of a busy host are not read. */
export async function readListeners({ files }: Host): Promise<Socket[]> {
  const listeners: Socket[] = []
  for (const path of TCP_TABLES.filter((each) => files.stat(each))) {
    let text = ''
    for await (const piece of files.pieces(path)) {
      text += String(piece)
      if (parseSockets(String(piece)).some(({ state }) => state !== 'listening')) break
    }
    listeners.push(...parseSockets(text).filter(({ state }) => state === 'listening'))
  }
  return listeners
}

export function countConnections({ files }: Host, to: number): number {
  const sockets = TCP_TABLES.flatMap((path) => parseSockets(files.readText(path) ?? ''))
  return sockets.filter(({ state, port, remotePort }) => state === 'established' && [port, remotePort].includes(to))
    .length
}

function isDiallable({ port }: Target): boolean {
  return Number.isInteger(port) && port > 0 && port < 65536
}
