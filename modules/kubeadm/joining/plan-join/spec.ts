import { argType, defaulted, defineSpec, defineStep, oneOf, optional, text } from '#protocol/spec.ts'
import type { ClusterView, NodeIdentity } from '../../reset/model.ts'
import { endpointType } from '../arguments.ts'
import type { Join, Peer } from '../model.ts'

const nodeName = argType('a name of lower-case letters, digits, dashes and dots', (value) =>
  /^[a-z\d](?:[a-z\d.-]{0,251}[a-z\d])?$/.test(String(value)) ? String(value) : undefined,
)

export const planJoin = defineSpec({
  name: 'plan_join',
  about:
    'Fails unless this host can join the cluster of the inventory. It chooses the version, the address and the node ' +
    'to take settings from, and says whether a join is still needed.',
  args: {
    role: defaulted(oneOf('worker', 'control-plane'), 'worker', 'What the host is to be.'),
    name: optional(nodeName, "The Node's name. By default, the host's own name."),
    address: optional(text, "The node's address. By default, the one from which it reaches a control plane."),
    peer: optional(text, 'The host whose runtime to copy. By default, the first node of that role.'),
    endpoint: optional(endpointType, 'The controlPlaneEndpoint that the cluster has, or is about to get.'),
  },
  returns: {
    todo: '`join`, `verify` for a host that an earlier run has joined, or `nothing`.',
    name: "The Node's name.",
    version: "The cluster's version.",
    control_planes: "The inventory's control planes.",
    nodes: "The inventory's nodes.",
  },
})

export const identifyNewHost = defineStep<{ name?: string }, NodeIdentity & { isUnderWay: boolean }>(
  'identify_new_host',
)

export const describePeer = defineStep<{ endpoint: string }, { peer: Omit<Peer, 'host'> }>('describe_peer')

/** Refuses a cluster that can take no new node. `identity` is given unless an etcd member may be left from a failed try. */
export const checkClusterForJoin = defineStep<{ controlPlane: boolean; view: ClusterView; identity?: NodeIdentity }>(
  'check_cluster_for_join',
)

export const checkNewHost = defineStep<
  { name: string; address?: string; controlPlane: boolean; endpoint: string; view: ClusterView; peer: Peer },
  Pick<Join, 'todo' | 'address' | 'kubeletFlags'>
>('check_new_host')
