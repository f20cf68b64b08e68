// What the steps of a reset pass between the node and a control plane. None of it is secret.
import type { Dict } from '#lib/data.ts'
import type { Change } from '#protocol/change.ts'
import type { ClusterConfiguration } from '#protocol/control-plane.ts'
import type { Member, Mention } from '#protocol/health.ts'
import type { ListedNode, Mark } from '#protocol/topology.ts'

/** How the cluster knows a node. */
export interface NodeIdentity {
  name: string
  /** Those of its etcd member. */
  peerUrls: string[]
  /** The host's own, without VIPs. */
  addresses: string[]
}

/** How the other hosts of the inventory depend on a control plane. */
export interface EndpointUsers {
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
  configuration?: ClusterConfiguration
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
    /** What is wrong with those. */
    trouble?: string
    /** The node's member has raised the alarm CORRUPT. */
    corrupt: boolean
  }
  /** What is wrong with the members of an external etcd on other hosts. */
  externalEtcdTrouble?: string
  node?: { saved: SavedNode; ready: boolean; machineId?: string; address?: string; installers: Mark[] }
}

/** The cluster's Nodes and etcd members, as a control plane lists them for the removal of a host that is gone. */
export interface Membership {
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

/** What is left of a host that is gone. */
export interface HostLeftovers {
  /** Each `host:port` of it that takes connections. */
  answering: string[]
  /** The pods on its Node that no controller makes again. */
  unmanagedPods: string[]
  /** The claims whose volume is on that node alone. */
  localClaims: string[]
}

/** All that a reset destroys and a rejoin needs, and how far the two have come. */
export interface ResetRecord extends Pick<NodeIdentity, 'name' | 'peerUrls'> {
  stage: 'saved' | 'wiped' | 'joined' | 'rejoined' | 'removed'
  /** Where its API server listens. */
  controlPlane?: { advertiseAddress?: string; bindPort: number }
  etcdDir?: string
  pkiDir: string
  /** Wherever pods' volumes may be mounted. */
  kubeletDirs: string[]
  kubeletFlags: [name: string, value: string][]
  criSocket: string
  node?: SavedNode
  /** The Node's InternalIP. */
  address?: string
  manifestsDir: string
  /** The names of the files there whose pods claim a VIP. */
  vipManifests: string[]
  /** The addresses that those claim. */
  podVips: string[]
  entries: Entry[]
  /** `host:port` by the path of a kubeconfig. */
  servers: Record<string, string>
  externalCloud?: boolean
  /** The cluster's endpoint is of no use to the wiped node. */
  throughPeer?: boolean
  freshManifests?: boolean
  freshKubeletConfig?: boolean
  /** For the plan. */
  kept?: string[]
  lost?: string[]
}

/** A folder or a symlink, which a copy of the files alone would not bring back. */
export type Entry = Extract<Change, { kind: 'mkdir' | 'link' }>
