import { PART, type Draft, type NodeFacts } from '#controller/doctor/check.ts'
import type { Disk, DiskUse } from '#protocol/shortage.ts'
import { partsOf, RUNTIMES, STOPS_KUBELET, STOPS_RUNTIME } from '../parts.ts'

/** What a fault of the machine can break, besides `PART`. */
export const HOST_PART = {
  swap: 'the absence of swap',
  forwarding: 'IP forwarding',
  bridgeFilter: 'the filtering of bridged traffic',
  memory: 'free memory',
  clock: 'the clock',
} as const

export function prepareNode(host: string): Draft['repair'] {
  return { playbook: 'prepare-node', hosts: [host] }
}

export function roomOn(path: string): string {
  return `room on ${path}`
}

export function writesTo({ mount }: Disk): string {
  return `writes to ${mount}`
}

const BY_USE = {
  kubelet: STOPS_KUBELET,
  runtime: STOPS_RUNTIME,
  etcd: partsOf('etcd'),
  logs: [PART.pods],
  configuration: [],
}

/** What stops when these folders cannot be written. */
export function partsOn(uses: string[]): string[] {
  return uses.flatMap((use) => BY_USE[use as DiskUse])
}

/** The kernel keeps 15 characters of a process's name. */
const BY_PROCESS: Record<string, string> = {
  'kube-controller': 'kube-controller-manager',
  flanneld: 'cni',
  'calico-node': 'cni',
  'cilium-agent': 'cni',
}
const AS_NAMED = /^(?:kubelet|etcd|kube-apiserver|kube-scheduler|kube-proxy|coredns)$/

/** Undefined for a process that is no part of the cluster. */
export function componentOf(process: string): string | undefined {
  if (AS_NAMED.test(process) || RUNTIMES.test(process)) return process
  return Object.hasOwn(BY_PROCESS, process) ? BY_PROCESS[process] : undefined
}

/** Also if it keeps restarting. */
export function isDown({ system, pods, services, unitCrashes, podCrashes }: NodeFacts, component: string): boolean {
  const crashes = [...(unitCrashes ?? []), ...(podCrashes ?? [])]
  if (crashes.some(({ name, kind }) => name === component || kind === component)) return true
  if (component === 'kubelet') return system !== undefined && !system.kubelet.startsWith('active')
  if (RUNTIMES.test(component)) return system !== undefined && system.runtime.health !== true
  const unit = component === 'etcd' ? services?.find(({ isEtcd }) => isEtcd) : undefined
  return unit ? !unit.state.startsWith('active') : pods?.find(({ name }) => name === component)?.running === false
}
