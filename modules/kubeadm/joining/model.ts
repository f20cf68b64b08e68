// What the steps of a join pass between the new host and the cluster's own.
import type { PodEdit } from '#protocol/control-plane.ts'

/** An existing node, as the pattern for a new one. None of it is secret. */
export interface Peer {
  /** In the inventory. */
  host: string
  runtime: { service: string; socket: string }
  /** The packages that own its runtime and its CNI plugins, with their versions. */
  packages: Record<string, string>
  /** The distribution and its release, since packages are made for one. */
  system: string
  /** Where its Kubernetes comes from. */
  repository?: string
  /** The addresses that its /etc/hosts gives the endpoint's name. */
  endpointAddresses: string[]
  hasNodeIp: boolean
  cloudProvider?: string
}

export interface Join {
  /** `verify` is for a host that an earlier run has joined. */
  todo: 'join' | 'verify' | 'nothing'
  name: string
  address: string
  control_plane: boolean
  version: string
  /** `host:port`, where it joins. */
  endpoint: string
  kubeletFlags: [name: string, value: string][]
  peer: Peer
  /** The inventory's control planes, and all its nodes. */
  control_planes: string[]
  nodes: string[]
}

/** Its content is in base64. */
export interface CopiedFile {
  path: string
  mode: number
  content: string
}

/** What a control plane has beyond that which kubeadm gives a new one. */
export interface PlanePattern {
  address: string
  port: number
  edits: Record<string, PodEdit[]>
  files: CopiedFile[]
}
