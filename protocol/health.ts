// What an agent tells doctor about its host. It holds no private key, token or password. Times are ms since 1970.
import type { CniState } from './cni-choice.ts'
import type { ListedNode } from './reset.ts'
import type { Mark, Role, Vip } from './topology.ts'

export interface NodeHealth extends Partial<Sections> {
  /** The name that the node is registered under. */
  name: string
  /** With `etcd` or `balancer` it is no node. A node may be those too. */
  role: Role | 'none'
  /** All that it is. */
  roles: Role[]
  /** The host's clock as it answered. */
  now: number
  /** Why a section could not be read. One that is neither here nor present does not apply to the host. */
  missing: Partial<Record<Section, string>>
  /** Those of them whose reading crashed or timed out. */
  failed?: Section[]
}

export type Section = keyof Sections

export interface Sections {
  /** The addresses of the host's interfaces. */
  held: string[]
  addresses: {
    own: Mention[]
    servers: Server[]
    hostsFile: { address: string; names: string[] }[]
    /** Where each of its balancers leads. */
    backends?: Server[][]
    /** Its API server's members of etcd, except those on loopback. */
    etcdServers?: Server[]
    /** Those that it may take. */
    vips?: Pick<Vip, 'program' | 'address'>[]
  }
  pki: { certificates: Certificate[]; trust: Trust[]; serviceAccount?: ServiceAccountKeys }
  mountedTokens: MountedToken[]
  proxies: ProxyUse[]
  cni: CniState
  kernel: { running: string; newest?: string; boots?: string; cgroupNamespaces: boolean }
  /** `original` is the file that defines the same pod. */
  manifests: { path: string; pod: string; original?: string }[]
  pods: RunningPod[]
  /** By name, how each of the other static pods is behind a credential that it mounts. */
  stalePods: Record<string, string>
  /** How the kubelet that runs differs from its files. */
  kubeletChanges: string[]
  /** The host's own member. */
  etcd: EtcdHealth
  /** The clusters of etcd that its API server reaches over the network. */
  storage: Storage[]
  /** The units of etcd, balancers and VIPs. */
  services: Service[]
  api: Probe
  cluster: ClusterView
  /** The token Secrets that none of this control plane's keys signed. */
  staleSecrets: string[]
  webhooks: Webhook[]
  system: SystemHealth
  /** What would switch swap on at the next boot. */
  swapAtBoot: string
  holdings: Holdings
}

/** What runs hold on a host. */
export interface Holdings {
  lock?: {
    run: string
    playbook: string
    operator: string
    /** In ISO 8601. */
    since: string
    /** Its agent has lost its controller. */
    leaving: boolean
    /** Those that still run. */
    processes: { pid: number; isAgent: boolean; program?: string }[]
  }
  /** The changes that each run has yet to undo. */
  temporary: { run: string; changes: string[] }[]
}

/** One that a run has set. It stays `onPurpose` on a node that failed verification. */
export interface Cordon {
  run: string
  onPurpose: boolean
}

export interface ClusterLock {
  place: string
  /** "nodemend PID on MACHINE" */
  holder: string
  expires: number
}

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

export interface Certificate {
  path: string
  kind: 'ca' | 'leaf' | 'kubelet-serving'
  notBefore: number
  notAfter: number
  names: string[]
  /** The component that serves it, and the addresses which that advertises. */
  served?: { by: string; at: string[] }
  /** The CA file that should have issued it, if it did not. */
  notFrom?: string
  /** The file with its key, if that key does not fit. */
  wrongKey?: string
}

/** A file or object that says which keys a CA has. */
export interface Trust {
  place: string
  /** ca.crt, etcd/ca.crt or front-proxy-ca.crt. */
  authority: string
  keyIds: string[]
}

/** By the ids that tokens carry in their header. */
export interface ServiceAccountKeys {
  accepted: string[]
  signing: { path: string; keyId: string }[]
}

export interface MountedToken {
  uid: string
  /** NAMESPACE/NAME */
  pod: string
  keyId: string
}

export interface ProxyUse {
  /** kube-apiserver, kube-proxy and so on. */
  component: string
  place: string
  variables: string[]
  /** The proxy's host and port. */
  proxy: string
  hasPassword: boolean
  answers?: boolean
  /** The destinations inside the cluster that go through it. */
  proxied: { what: Destination; where: string }[]
}

export type Destination = 'kubelets' | 'webhooks' | 'services' | 'etcd' | 'api'

export interface RunningPod {
  name: string
  running: boolean
  started: number
  restarts: number
  /** How it differs from its files, or why it does not run. */
  difference?: string
  /** The end of its log, if it has ended. */
  lastWords?: string
  /** When an instance last ended for a lost leader election. */
  lostLease?: number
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

export interface EtcdHealth extends Probe, EtcdView {
  /** As its settings have them. */
  name?: string
  peerUrls: string[]
  dataDir: string
  /** Absent for a static pod. */
  service?: string
  /** Absent if the member does not answer. */
  status?: { memberId: string; clusterId: string; leader?: string }
}

export interface Storage extends EtcdView {
  urls: string[]
  /** It holds only some resources, by `--etcd-servers-overrides`. */
  override: boolean
  /** Why there are no members. */
  fault?: string
}

export interface Service {
  name: string
  isEtcd: boolean
  /** systemd's word for it. */
  state: string
  disks: Disk[]
}

export interface ClusterView {
  nodes: (Pick<ListedNode, 'name' | 'ready' | 'controlPlane'> & {
    addresses: string[]
    podRanges: string[]
    notReady?: string
    installers?: Mark[]
    /** Its providerID, up to the colon. */
    cloudProvider?: string
    cordon?: Cordon
  })[]
  locks: ClusterLock[]
  servers: Server[]
  /** Those of the CA in cluster-info. */
  caKeyIds: string[]
  /** The known CNIs that have a DaemonSet. */
  cnis: string[]
  leases: { name: string; renewed: number }[]
}

export interface Webhook {
  configuration: string
  name: string
  /** Its failurePolicy is Ignore. */
  ignored: boolean
  /** The `host:port` that the API server calls. */
  where: string
  fault?: 'no-service' | 'no-endpoints' | 'proxy' | 'no-answer' | 'no-bundle' | 'tls'
  detail?: string
}

export interface SystemHealth {
  /** systemd's word for it. */
  kubelet: string
  runtime: { service: string; health: true | string }
  /** Devices in use, unless kubelet is set to bear them. */
  swap: string[]
  forwarding: boolean
  /** Absent while br_netfilter is not loaded. */
  bridgeFiltering?: boolean
  cgroupDrivers: { kubelet: string; runtime?: string }
  disks: Disk[]
}

/** With shares from 0 to 1. */
export interface Disk {
  path: string
  freeSpace: number
  freeInodes: number
}
