import type { ClusterView, NodeHealth, Section } from '../../protocol/health.ts'
import type { Finding } from './finding.ts'
import type { OwnRuns } from './own-runs.ts'

/** Judges what the hosts have told. It asks them nothing itself. */
export interface Check {
  /** For the reference: completes "It finds". */
  finds: string
  /** The bundled repairs that it may print, for the reference too. */
  repairs: string[]
  /** Where one of these could not be read, the check is listed as not made. */
  needs: Section[]
  /** These only sharpen it. */
  uses?: Section[]
  /** It is made on a host that has no part in the cluster too. */
  onAnyHost?: boolean
  judge: (node: Examined, survey: Survey) => Draft[]
}

export interface Examined extends NodeHealth {
  /** Its name in the inventory. */
  host: string
  /** The addresses that the inventory gives the node. */
  wanted: string[]
  /** How many milliseconds its clock is ahead of the controller's. */
  clockAhead: number
}

/** A host that could not be reached, or not logged in to. */
export interface LostHost {
  host: string
  /** Its names and addresses. */
  aliases: string[]
  /** Nothing answered at all. */
  silent: boolean
}

export interface Survey {
  /** All that answered. */
  hosts: Examined[]
  /** With the hosts that only run etcd or a balancer. */
  nodes: Examined[]
  planes: Examined[]
  /** As the first control plane whose API answers sees it. */
  cluster?: ClusterView
  lost: LostHost[]
  runs: OwnRuns
}

export interface Draft extends Pick<Finding, 'severity' | 'message' | 'repair' | 'advice'> {
  /** Tells it from the check's other findings on the host. It holds nothing that changes while the fault lasts. */
  subject: string
  evidence: string[]
  symptoms?: string[]
  /** The arguments of a `nodemend exec` that mends it, where no repair does. */
  exec?: { module: string; args: string }
  /** The words after `nodemend`, for a command that needs no inventory. */
  command?: string[]
  /** What this fault stops on its host: static pods by their names, and any of `PART`. */
  breaks?: string[]
  /** A fault that breaks one of these on the host explains this one. */
  follows?: string[]
  /** The same, on any host. */
  followsAnywhere?: string[]
}

/** What a fault can break, besides static pods. */
export const PART = {
  /** kubelet's process, and with it every start of a pod. */
  kubelet: 'kubelet',
  /** The Node's Ready condition. */
  readiness: 'node readiness',
  /** The address by which clients reach the API. */
  endpoint: 'the endpoint',
  /** etcd as a whole. */
  storage: 'the storage',
  tokens: 'service-account tokens',
  webhooks: 'calls to webhooks',
} as const

export function isNode({ role }: Examined): boolean {
  return role === 'control-plane' || role === 'worker'
}

/** The node's Node object. */
export function registered({ name }: Examined, { cluster }: Survey): ClusterView['nodes'][number] | undefined {
  return cluster?.nodes.find((node) => node.name === name)
}

/** What the cluster as a whole suffers from is told once, on the control plane that has seen it. */
export function clusterSeenBy(node: Examined, { cluster }: Survey): ClusterView | undefined {
  return node.cluster === cluster ? cluster : undefined
}

/** The value that comes most often. Of equals, the first. */
export function commonest<T>(items: T[]): T | undefined {
  const countOf = (item: T) => items.filter((other) => other === item).length
  return unique(items).sort((a, b) => countOf(b) - countOf(a))[0]
}

/** A host's word for a command's variable or argument, where it would otherwise be read as a template. */
export function plainWord(text: string): string {
  if (/^[\w.:-]+$/.test(text)) return text
  throw new Error(`${JSON.stringify(text)} is not a name or an address`)
}

export function unique<T>(items: T[]): T[] {
  return [...new Set(items)]
}
