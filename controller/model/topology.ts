// What `nodemend topology --json` prints. docs/topology.md describes it.
import type { ErrorData } from '#lib/errors.ts'
import type { HostTopology } from '#protocol/topology.ts'

export const FORMAT = 1

export interface Topology {
  type: 'topology'
  format: typeof FORMAT
  /** `host` is the name in the inventory. */
  hosts: ({ host: string } & HostTopology)[]
  etcd: EtcdCluster[]
  /** Absent unless an API server gave the Nodes. */
  nodes?: { name: string; host?: string }[]
  /** Whether every host of the inventory was read. Only then is a member or a Node without a `host` outside it. */
  complete: boolean
  /** What could not be asked, and is known from files alone. */
  unverified: string[]
  errors: { host: string; error: ErrorData }[]
}

export interface EtcdCluster {
  /** `external` if none of its members is on a host that was read. */
  layout: 'stacked' | 'static-pods' | 'units' | 'mixed' | 'external'
  /** It holds only some resources, by `--etcd-servers-overrides`. */
  override: boolean
  /** Whether the members are etcd's own list, or those that the hosts' files name. */
  source: 'etcd' | 'files'
  members: EtcdMember[]
}

/** Only etcd's own list has `id`, `learner` and `health`. */
export interface EtcdMember {
  name?: string
  host?: string
  peerUrls: string[]
  clientUrls: string[]
  /** In hexadecimal, as etcdctl writes it. */
  id?: string
  learner?: boolean
  health?: true | string
}
