// Whose address is whose, as several checks need to know.
import { isIP, isIPv6 } from 'node:net'
import type { ClusterFacts, NodeFacts } from '#controller/doctor/check.ts'
import type { Server } from '#protocol/health.ts'

/** Of a host that is only a directory, the inventory's word is taken. */
export function hasLost({ held, wanted }: NodeFacts, address: string): boolean {
  if (held) return !held.includes(address)
  return !wanted.includes(address) && wanted.some((each) => isIPv6(each) === isIPv6(address))
}

/** The addresses that a host holds, and those that its own files claim. A VIP is not its own. */
export function addressesOf(node: NodeFacts): string[] {
  const { held = [], wanted, addresses } = node
  const vips = vipsOf([node])
  return [...held, ...wanted, ...(addresses?.own ?? []).map(({ address }) => address)].filter(
    (each) => !vips.includes(each),
  )
}

export function vipsOf(nodes: NodeFacts[]): string[] {
  return nodes.flatMap(({ addresses }) => addresses?.vips ?? []).map(({ address }) => address)
}

/** Every API server that the nodes' kubeconfigs and the cluster's ConfigMaps name. Only a file has a `host`. */
export function serversOf({ nodes, cluster }: ClusterFacts): (Server & { host?: string })[] {
  const inFiles = nodes.flatMap(({ host, addresses }) => (addresses?.servers ?? []).map((each) => ({ ...each, host })))
  return [...inFiles, ...(cluster?.servers ?? [])]
}

/** A name is looked up only in the node's /etc/hosts. */
export function addressBehind({ addresses }: NodeFacts, name: string): string | undefined {
  return isIP(name) ? name : addresses?.hostsFile.find(({ names }) => names.includes(name.toLowerCase()))?.address
}

export function endpointText({ address, port }: Pick<Server, 'address' | 'port'>): string {
  return `${isIPv6(address) ? `[${address}]` : address}:${port}`
}
