// What the steps of a reset pass between the node and a control plane. None of it is secret.
import type { Dict } from './data.ts'
import type { Member, Mention } from './health.ts'
import type { Mark } from './topology.ts'

/** How the cluster knows a node. */
export interface NodeIdentity {
  name: string
  /** Those of its etcd member. */
  peerUrls: string[]
  /** The host's own, without VIPs. */
  addresses: string[]
}

/** What the other hosts of the inventory say of a control plane. */
export interface Reliance {
  /** Those whose way to the API leads to it alone. */
  dependents: string[]
  /** The control planes that have another way. */
  independents: string[]
  /** The VIPs that they can take. */
  sharedVips: string[]
}

/** What a rejoin restores of a Node object. */
export interface SavedNode {
  labels: Record<string, string>
  annotations: Record<string, string>
  spec: {
    taints: { key: string; value?: string; effect: string }[]
    unschedulable?: boolean
    providerID?: string
    podCIDR?: string
    podCIDRs?: string[]
  }
  /** A kubelet that starts on a Node without it rejects every pod for lack of room, the API server too. */
  status?: { allocatable?: Record<string, string> }
}

interface Component {
  /** A mapping up to v1beta3, a list from v1beta4. */
  extraArgs?: Record<string, string> | { name: string; value: string }[]
  extraEnvs?: { name: string }[]
  extraVolumes?: { name: string }[]
}

/** kubeadm's ClusterConfiguration. It travels whole; these are the fields that a reset reads. */
interface Configuration {
  networking?: { serviceSubnet?: string }
  apiServer?: Component & { certSANs?: string[] }
  controllerManager?: Component
  scheduler?: Component
  etcd?: {
    local?: Component & { dataDir?: string }
    external?: { endpoints?: string[]; caFile?: string; certFile?: string; keyFile?: string }
  }
}

/** The cluster, as one of its control planes sees it. */
export interface ClusterView {
  /** The name of that control plane. */
  seenFrom: string
  /** `host:port` of its API server. */
  peer: string
  /** Whether that encrypts what it stores. */
  encrypts: boolean
  /** The CA certificate, in PEM. */
  ca: string
  /** A hash of the public half of each key that the control planes share, by its path in the PKI folder. */
  sharedKeys: Record<string, string>
  controlPlanes: string[]
  controlPlaneEndpoint?: string
  kubernetesVersion?: string
  configVersion?: string
  configuration?: Configuration
  /** What a join gives kubelet. */
  kubeletConfig?: Dict
  /** What kube-public/cluster-info tells a joining node. */
  clusterInfo?: { server?: string; ca?: string }
  /** Absent with an external etcd. */
  etcd?: {
    clusterId: string
    /** How many voters there are besides the node's member. */
    others: number
    /** The other members, each as `name=URL`. */
    peers: string[]
    /** What ails those. */
    trouble?: string
    /** The node's member has raised the alarm CORRUPT. */
    corrupt: boolean
  }
  /** What ails the members of an external etcd on other hosts. */
  externalEtcdTrouble?: string
  node?: { saved: SavedNode; ready: boolean; machineId?: string; address?: string; installers: Mark[] }
}

/** Who belongs to the cluster, as a control plane tells it for the removal of a host that is gone. */
export interface Roster {
  /** The name of that control plane. */
  seenFrom: string
  /** It runs a member of etcd, and so can take a snapshot. */
  hasMember: boolean
  nodes: ListedNode[]
  /** Those of etcd, then those of each cluster in `--etcd-servers-overrides`. */
  members: Member[][]
  /** The hosts that kubeadm-config sends a joining node to. */
  mentions: Mention[]
}

export interface ListedNode {
  name: string
  /** Of every type, so also host names. */
  addresses: string[]
  /** Its Ready condition. The status is Unknown once kubelet has fallen silent. */
  ready?: { status: string; message?: string; lastTransitionTime?: string }
  controlPlane: boolean
  installers: Mark[]
}

/** What is left of a host that is gone. */
export interface Remains {
  /** Each `host:port` of it that takes connections. */
  answering: string[]
  /** The pods on its Node that no controller makes again. */
  unmanagedPods: string[]
  /** The claims whose volume is on that node alone. */
  localClaims: string[]
}
