import type { Planner } from '#agent/api/plan.ts'
import type { Node } from '#agent/formats/kube-objects.ts'
import { podRangesOf } from '#agent/kubeadm/cni-state.ts'
import { findCniDaemonSets } from '#agent/kubeadm/cni.ts'
import type * as specs from './spec.ts'

export const podNetworks: Planner<typeof specs.podNetworks> = async (_, host) => {
  const [nodes, running] = await Promise.all([host.api().list<Node>('/api/v1/nodes'), findCniDaemonSets(host)])
  const ranges = Object.fromEntries(nodes.map((node) => [node.metadata.name, podRangesOf(node)]))
  return { result: { cnis: running.map(({ cni }) => cni.name), ranges } }
}
