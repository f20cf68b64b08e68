import type { ListedNode } from '#protocol/topology.ts'
import { readyCondition, type Node } from '../formats/kube-objects.ts'
import { marksOnNode } from './installer.ts'

/** What the API knows of a node, for when its host cannot be asked. */
export function listedNode(node: Node): ListedNode {
  return {
    name: node.metadata.name,
    addresses: (node.status?.addresses ?? []).map(({ address }) => address),
    ready: readyCondition(node),
    controlPlane: hasControlPlaneRole(node),
    installers: marksOnNode(node),
  }
}

export function hasControlPlaneRole({ metadata }: Node): boolean {
  return ['control-plane', 'master'].some((role) => metadata.labels?.[`node-role.kubernetes.io/${role}`] !== undefined)
}
