// What an agent tells doctor and topology. It holds no private key, token or password. Times are ms since 1970.
import type { Role } from './topology.ts'

export interface NodeHealth extends Partial<Facts> {
  /** The name that the node is registered under. */
  name: string
  /** With `etcd` or `balancer` it is no node. A node may be those too. */
  role: Role | 'none'
  /** All that it is. */
  roles: Role[]
  /** The host's clock as it answered. */
  now: number
  /** Why a fact could not be read. One that is neither here nor present does not apply to the host. */
  missing: Partial<Record<FactName, string>>
  /** Those of them whose reading crashed or timed out. */
  failed?: FactName[]
  /** Those of them that need a running host, where nodemend_root is set. */
  notLive?: FactName[]
}

/** Filled in by bin/generated/collectors.ts, with the type that each collector in checks/ returns. */
export interface Facts {}

export type FactName = keyof Facts

/** An address, and the file or object that names it. */
export interface Mention {
  place: string
  address: string
}

/** An API server as a client's settings name it. `address` may be a name. */
export interface Server extends Mention {
  port: number
  /** Absent where nothing can be dialled. */
  answers?: boolean
}

export interface Probe {
  /** True, or what is wrong. */
  health: true | string
  milliseconds: number
}

/** A cluster of etcd as one host sees it. There are no members where nobody gave the list, as a learner does not. */
export interface EtcdView {
  members: Member[]
  /** Without an id where etcd cannot tell which member is at fault. */
  alarms: { memberId?: string; alarm: string }[]
}

export interface Member {
  id: string
  /** Empty until it has started. */
  name: string
  peerUrls: string[]
  clientUrls?: string[]
  learner?: boolean
  health: true | string
  /** It runs, though it is not healthy. An alarm or a lost quorum does that to every member. */
  answers?: boolean
}

export interface Storage extends EtcdView {
  urls: string[]
  /** It holds only some resources, by `--etcd-servers-overrides`. */
  override: boolean
  /** Why there are no members. */
  fault?: string
}
