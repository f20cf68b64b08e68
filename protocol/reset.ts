// What the steps of a reset pass between the node and a control plane. None of it is secret.

/** How the cluster knows a node. */
export interface NodeIdentity {
  name: string
  /** Those of its etcd member. */
  peerUrls: string[]
}

/** What a rejoin restores of a Node object. */
export interface SavedNode {
  labels: Record<string, string>
  annotations: Record<string, string>
  spec: { taints: { key: string; value?: string; effect: string }[]; unschedulable?: boolean; providerID?: string }
}

/** The cluster, as one of its control planes sees it. */
export interface ClusterView {
  /** The name of that control plane. */
  seenFrom: string
  /** The CA certificate, in PEM. */
  ca: string
  /** A hash of the public half of each key that the control planes share, by its path in the PKI folder. */
  sharedKeys: Record<string, string>
  controlPlanes: string[]
  controlPlaneEndpoint?: string
  kubernetesVersion?: string
  configVersion?: string
  /** What kube-public/cluster-info tells a joining node. */
  clusterInfo?: { server?: string; ca?: string }
  /** Absent with an external etcd. `trouble` is what ails the members other than the node's. */
  etcd?: { clusterId: string; others: number; trouble?: string }
  node?: { saved: SavedNode; ready: boolean; machineId?: string; address?: string }
}
