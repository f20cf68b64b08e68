// What the steps of an upgrade pass between the hosts. Every version has its `v`.
import { listOf, oneOf, defaulted } from '#protocol/spec.ts'
import type { Mark } from '#protocol/topology.ts'
import { madeBy } from '../arguments.ts'

/** How far a host has come, by its own files and programs. */
export interface NodeStatus {
  /** In the inventory. */
  host: string
  name: string
  /** The versions in a control plane's manifests. Empty on a worker. */
  components: Record<string, string>
  /** kubeadm and kubelet as they are installed, and `running`, which is kubelet's process. */
  programs: Record<string, string>
  servesOthers: boolean
  installers: Mark[]
  /** An earlier run has begun to take it to this version, and has not verified it. */
  unfinished?: string
}

/** What the API says of the cluster. */
export interface ClusterStatus {
  /** The text of its ClusterConfiguration, and the version in that. */
  configuration: string
  version: string
  kubeletConfig?: string
  /** Absent where the cluster does without. */
  kubeProxy?: { version?: string; gates: string[] }
  hasCoreDns: boolean
  nodes: { name: string; kubelet: string; runtime: string; apiServer?: string; installers: Mark[] }[]
}

/** One version on the way, and the hosts that have yet to reach it. */
export interface Step {
  version: string
  hosts: string[]
  control_planes: string[]
  /** The one of those that runs `kubeadm upgrade apply`, unless that has been done. */
  applies?: string
  /** Those whose kubelets go one at a time: the control planes, and workers that are etcd hosts or balancers. */
  singly: string[]
  workers: string[]
}

export interface Upgrade {
  steps: Step[]
  cluster: ClusterStatus
}

export const CHECKS = ['flags', 'apis', 'runtime', 'etcd', 'budgets', 'doctor'] as const

export const upgradePlan = madeBy<Upgrade>('plan_upgrade', 'steps')
export const skip = defaulted(listOf(oneOf(...CHECKS)), [], 'Checks to leave out.')
