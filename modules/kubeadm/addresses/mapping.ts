import type { ApiRoute, Mark, Role } from '#protocol/topology.ts'

/** One node's old address and its new one, each in its one spelling. */
export interface AddressPair {
  node: string
  from: string
  to: string
  /** The host runs an API server or an etcd member. */
  controlPlane: boolean
  /** The node runs an etcd member, whose peers dial this port. */
  peerPort?: string
  /** The host no longer holds `from`. */
  lost: boolean
}

/** How far a move has come. Each is saved on the hosts before the next begins. */
export const STAGES = ['begun', 'spare-port', 'members', 'objects', 'finished'] as const

/** All that moves in one repair, to be applied at once. It is saved on every host before the first write. */
export interface AddressMapping {
  id: string
  pairs: AddressPair[]
  /** `host:port` of the control plane's endpoint, if that moves too. `from` is as it reads after the pairs. */
  endpoint?: { from: string; to: string }
  /** Mappings that were never finished before their nodes moved again. Some objects may have had them. */
  earlier: { id: string; pairs: AddressPair[] }[]
  /** etcd cannot find its quorum unless the old addresses are bridged. */
  bridge: boolean
  /** One member has taken the old address of another, so their peer URLs go by way of a spare port. */
  takeover: boolean
  stage: (typeof STAGES)[number]
  /** When the cluster's objects had been mapped. Pods from before have the old values. */
  objectsAt?: string
}

/** What a host knows of its own addresses. A run that an earlier version began has none of the optional lists. */
export interface NodeAddresses {
  name: string
  /** It runs an API server or an etcd member. */
  control_plane: boolean
  roles?: Role[]
  /** Its etcd member's peer address and port. */
  peer?: { address: string; port: string }
  /** Where its API server looks for etcd, other than on loopback. */
  etcd_servers?: string[]
  wanted: string[]
  /** What it holds now. Absent where the host is only a directory. */
  held?: string[]
  /** The run is to give it what it lacks of `wanted`. */
  setting?: boolean
  /** From `previous_ip`. */
  previous: string[]
  /** From its manifests and kubelet's flags, the node's main address first. */
  recorded: string[]
  /** From its own name in /etc/hosts, and on a host that is no node from its balancer's settings. */
  hinted: string[]
  /** kubelet has its serving certificate signed by the cluster. */
  serving_bootstrap: boolean
  /** The `host:port` that it reaches the API by. */
  endpoint?: string
  routes?: Pick<ApiRoute, 'endpoint' | 'way' | 'addresses'>[]
  vips?: string[]
  installers?: Mark['name'][]
  saved?: AddressMapping
}

/** What the cluster knows of a node's addresses. */
export interface ClusterAddresses {
  internal: string[]
  /** From the CNI's annotations. */
  hinted: string[]
}

export function hasReached({ stage }: AddressMapping, wanted: AddressMapping['stage']): boolean {
  return STAGES.indexOf(stage) >= STAGES.indexOf(wanted)
}

export function isUnderWay(mapping: AddressMapping): boolean {
  return mapping.stage !== 'finished' && (mapping.pairs.length > 0 || mapping.endpoint !== undefined)
}

export function hasApiServer({ roles, control_plane }: NodeAddresses): boolean {
  return roles?.includes('control-plane') ?? control_plane
}

/** A host with only etcd or a balancer has no Node. */
export function isNode({ roles }: NodeAddresses): boolean {
  return roles?.some((role) => role === 'control-plane' || role === 'worker') ?? true
}

export function namesInMapping({ mapping: { pairs, endpoint } }: { mapping: AddressMapping }): string[] {
  const names = pairs.flatMap(({ from, to }) => [from, to])
  return endpoint ? [...names, endpoint.to.replace(/^\[|\]?:\d+$/g, '')] : names
}
