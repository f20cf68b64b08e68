// What a host is in its cluster, as its own files say. None of it is secret.

export interface HostTopology {
  /** The name that the node is registered under. */
  name: string
  /** None for a host that has no part in the cluster. */
  roles: Role[]
  /** Those that it holds, without VIPs. Where the host is only a directory, those that its files name. */
  addresses: string[]
  /** The member that it runs. */
  etcd?: { runs: 'static-pod' | 'unit'; name?: string; peerUrls: string[]; dataDir: string; sources: string[] }
  /** Its API server's `--etcd-servers`. */
  etcdServers?: string[]
  /** How its kubelet reaches the API, and then its admin.conf if that differs. */
  routes: ApiRoute[]
  balancers: Balancer[]
  vips: Vip[]
  installers: Mark[]
  cloudProvider?: string
  /** Absent without a kubelet. */
  kubelet?: { configFiles: string[]; staticPodPath: string; rootDir: string }
  runtime?: { name: string; socket: string }
}

export type Role = 'control-plane' | 'etcd' | 'worker' | 'balancer'

/** A program on the host that leads to the API servers. */
interface Program {
  runs: 'static-pod' | 'unit'
  /** Of the pod or the service. */
  name: string
  /** The files that hold its settings. */
  sources: string[]
}

export interface Balancer extends Program {
  program: 'nginx' | 'haproxy' | 'lvscare'
  /** `host:port`, here and below. The host is empty where it takes every address. */
  listens: string[]
  backends: string[]
}

export interface Vip extends Program {
  program: 'keepalived' | 'kube-vip'
  address: string
  /** The host gives the address up when a check of its own fails, or when its pods end. */
  yields: boolean
}

export interface ApiRoute {
  /** `host:port` */
  endpoint: string
  /** The kubeconfig that names it. */
  place?: string
  /** `unknown` is a port on the host itself that neither its API server nor a known balancer serves. */
  way: 'address' | 'name' | 'loopback' | 'vip' | 'local-balancer' | 'unknown'
  /** What the endpoint's host resolves to. */
  addresses: string[]
  balancer?: Balancer
  vip?: Vip
  /** The addresses that a request can end at, as far as this host can tell. None behind a VIP without a balancer. */
  leadsTo: string[]
}

/** An installer, and the file or annotation that gives it away. */
export interface Mark {
  name: 'kubespray' | 'KubeKey' | 'sealos' | 'Cluster API'
  mark: string
}

export function leadsOnlyTo({ leadsTo }: Pick<ApiRoute, 'leadsTo'>, addresses: string[]): boolean {
  return leadsTo.length > 0 && leadsTo.every((address) => addresses.includes(address))
}
