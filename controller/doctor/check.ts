import { unique } from '#lib/data.ts'
import type { FactName, Facts, NodeHealth } from '#protocol/health.ts'
import type { ListedBackup } from '../backups/list.ts'
import type { Finding } from '../model/finding.ts'
import type { OwnRuns } from './own-runs.ts'

/** Evaluates the facts that the hosts have given. It asks them nothing itself. */
export interface Check {
  /** The name of its folder. */
  id: string
  /** For the reference: completes "It finds". */
  finds: string
  /** Checks that come earlier. Only the finding of an earlier check can be the cause of another. */
  after?: string[]
  /** Checks that come later, since its findings can be the cause of theirs. */
  before?: string[]
  explains: Explanation[]
  /** The bundled playbooks that it may print. `--fix` runs them from the lowest order up, and never a manual one. */
  repairs?: Record<string, { fixOrder: number } | 'manual'>
  /** Where one of these facts could not be read, the check is listed as not made. */
  needs: FactName[]
  /** These only sharpen it. */
  uses?: FactName[]
  /** It is made on a host that has no part in the cluster too. */
  onAnyHost?: boolean
  evaluate: (node: NodeFacts, facts: ClusterFacts) => Draft[]
  evaluateLostHost?: (host: LostHost, facts: ClusterFacts) => Draft[]
}

/** An error that operators meet, and how a check's fault brings it about. */
export interface Explanation {
  /** A typical line. Checks that give the same one explain the same error. */
  sample: string
  pattern: RegExp
  cause: string
  /** Among the causes of that error, 1 is the likeliest. One without a rank comes last. */
  rank?: number
}

export function defineCheck(check: Check): Check {
  return check
}

export interface NodeFacts extends NodeHealth {
  /** Its name in the inventory. */
  host: string
  /** The addresses that the inventory gives the node. */
  wanted: string[]
  /** How many milliseconds its clock is ahead of the controller's. */
  clockAhead: number
  /** By path, what its baseline has of `settingsTexts`. It is looked up only if something has crashed there. */
  baselineTexts?: Record<string, string>
}

/** A host that could not be reached, or not logged in to. */
export interface LostHost {
  host: string
  /** Its names and addresses. */
  aliases: string[]
  /** Nothing answered at all. */
  silent: boolean
}

export interface ClusterFacts {
  /** All that answered. */
  hosts: NodeFacts[]
  /** With the hosts that only run etcd or a balancer. */
  nodes: NodeFacts[]
  planes: NodeFacts[]
  /** As the first control plane whose API answers sees it. */
  cluster?: Facts['cluster']
  lost: LostHost[]
  runs: OwnRuns
  /** `--limit` may have left hosts out. */
  isLimited: boolean
  /** Those on this machine, of any cluster, newest first. */
  backups: () => ListedBackup[]
}

export interface Draft extends Pick<
  Finding,
  'severity' | 'message' | 'repair' | 'advice' | 'onlyRestarts' | 'pendingRestart'
> {
  /** Tells it from the check's other findings on the host. It holds nothing that changes while the fault lasts. */
  subject: string
  evidence: string[]
  symptoms?: string[]
  /** The repair's command names its `hosts` and no others, whatever other findings and doctor's `--limit` name. */
  asGiven?: boolean
  /** The arguments of a `nodemend exec` that repairs it, where no repair does. */
  exec?: { module: string; args: string }
  /** The words after `nodemend`, for a command that needs no inventory. */
  command?: string[]
  /** What this fault stops on its host: static pods by their names, and any of `PART`. */
  breaks?: string[]
  /** A fault that breaks one of these on the host explains this one. */
  follows?: string[]
  /** The same, on any host. */
  followsAnywhere?: string[]
  /** It says only that something is down, so the finding of a later check can be its cause too. */
  isVague?: boolean
}

/** What a fault can break, besides static pods. */
export const PART = {
  /** kubelet's process, and with it every start of a pod. */
  kubelet: 'kubelet',
  /** The container runtime's process, or its CRI. */
  runtime: 'the runtime',
  /** The start of any new pod. */
  pods: 'new pods',
  /** The Node's Ready condition. */
  readiness: 'node readiness',
  /** The address by which clients reach the API. */
  endpoint: 'the endpoint',
  /** etcd as a whole. */
  storage: 'the storage',
  tokens: 'service-account tokens',
  webhooks: 'calls to webhooks',
} as const

export function isNode({ role }: NodeFacts): boolean {
  return role === 'control-plane' || role === 'worker'
}

/** The node's Node object. */
export function registered({ name }: NodeFacts, { cluster }: ClusterFacts) {
  return cluster?.nodes.find((node) => node.name === name)
}

/** What the cluster as a whole suffers from is told once, on the control plane that has seen it. */
export function clusterSeenBy(node: NodeFacts, { cluster }: ClusterFacts): Facts['cluster'] | undefined {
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

export type HostFinding = Draft & Pick<Finding, 'key' | 'check' | 'host' | 'causedBy'>
