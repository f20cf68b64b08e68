// What doctor learns of the ways between hosts.

export const BGP_PORT = 179

/** A port of the cluster, and what it is for. `service` is the Service `kubernetes`. */
export interface Target {
  kind: 'api' | 'kubelet' | 'etcd' | 'etcd-peer' | 'service'
  address: string
  port: number
}

/** `unreachable` is "no route to host", and `unrouted` is "network is unreachable". */
export type DialOutcome = 'open' | 'refused' | 'silent' | 'unreachable' | 'unrouted' | 'failed'

export interface Dial extends Target {
  outcome: DialOutcome
  /** The host's own settings send it there. */
  isConfigured?: boolean
}

export interface Interface {
  address: string
  prefix: number
  /** The one by which its packets come and go, if that is known. */
  device?: { name: string; mtu: number }
}

/** A device of the CNI that wraps pods' packets for their way to other hosts. */
export interface Tunnel {
  name: string
  kind: 'VXLAN' | 'Geneve' | 'WireGuard' | 'IPIP'
  /** Its UDP port, if it has one and that is known. */
  port?: number
  mtu: number
  /** The device that it is bound to. */
  over?: string
  /** Routes lead into it. Cilium and Open vSwitch need none. */
  isRouted: boolean
}

/** An IPv4 address as an interface has it, with the gateway of the interface's default route. */
export interface Addressing {
  address: string
  prefix: number
  gateway?: string
}
