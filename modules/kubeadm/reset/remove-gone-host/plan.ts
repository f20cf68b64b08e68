// A control plane's part in removing a host that is gone. The controller makes the decisions.
import type { Host, Planner } from '#agent/api/plan.ts'
import { addressesIn } from '#agent/formats/address-text.ts'
import { joinHostPort, splitHostPort } from '#agent/formats/address.ts'
import { controllerOf, fullName, type ConfigMap, type Node, type Pod } from '#agent/formats/kube-objects.ts'
import { resolveOn } from '#agent/kubeadm/api-route.ts'
import { checkMembers, describeUnhealthy, type CheckedMember } from '#agent/kubeadm/etcd-members.ts'
import { KUBEADM_CONFIG, readClusterConfiguration } from '#agent/kubeadm/kubeadm-config.ts'
import { nodeName } from '#agent/kubeadm/kubelet.ts'
import { listedNode } from '#agent/kubeadm/listed-node.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { checkClusters } from '#agent/kubeadm/quorum.ts'
import { messageOf, refuse } from '#lib/errors.ts'
import type { HostLeftovers, Membership } from '../model.ts'
import type * as specs from './spec.ts'

interface Volume {
  spec: {
    claimRef?: { namespace: string; name: string }
    nodeAffinity?: { required?: { nodeSelectorTerms: { matchExpressions?: { values?: string[] }[] }[] } }
  }
}

/** Of sshd and kubelet. */
const PORTS = [22, 10_250]
const DIAL_SECONDS = 2

export const readRoster: Planner<typeof specs.readRoster> = async (_args, host) => {
  const nodes = await host.api().list<Node>('/api/v1/nodes')
  const clusters = await checkClusters(host).catch((error: unknown) =>
    refuse(`It is not known whether etcd can safely lose this host: ${messageOf(error)}`, 'Repair etcd first.'),
  )
  const membership: Membership = {
    seenFrom: nodeName(host),
    hasMember: !!findEtcd(host),
    nodes: nodes.map(listedNode),
    members: clusters,
    mentions: await mentionsInKubeadmConfig(host),
  }
  return { result: { roster: membership } }
}

async function mentionsInKubeadmConfig(host: Host): Promise<Membership['mentions']> {
  const { controlPlaneEndpoint, etcd } = (await readClusterConfiguration(host))?.config ?? {}
  const places = {
    controlPlaneEndpoint: controlPlaneEndpoint ? await resolveOn(host, splitHostPort(controlPlaneEndpoint).host) : [],
    'etcd.external.endpoints': addressesIn(String(etcd?.external?.endpoints)),
    ClusterStatus: addressesIn((await host.api().get<ConfigMap>(KUBEADM_CONFIG))?.data?.ClusterStatus ?? ''),
  }
  return Object.entries(places).flatMap(([place, addresses]) => addresses.map((address) => ({ place, address })))
}

/** The control plane may well reach a host that the controller does not. */
export const findRemains: Planner<typeof specs.findRemains> = async (args, host) => {
  const { node, addresses, ports } = args
  const dials = addresses.flatMap((address) =>
    [...PORTS, ...ports].map(async (port) =>
      (await host.network().canConnect(address, port, DIAL_SECONDS)) ? [joinHostPort(address, port)] : [],
    ),
  )
  const pods = node ? await host.api().list<Pod>('/api/v1/pods', { fieldSelector: `spec.nodeName=${node}` }) : []
  const volumes = node ? await host.api().list<Volume>('/api/v1/persistentvolumes') : []
  const isLocal = ({ spec }: Volume) =>
    spec.nodeAffinity?.required?.nodeSelectorTerms.every(({ matchExpressions }) =>
      matchExpressions?.some(({ values }) => String(values) === node),
    )
  const leftovers: HostLeftovers = {
    answering: (await Promise.all(dials)).flat(),
    unmanagedPods: pods.filter((pod) => !controllerOf(pod)).map(({ metadata }) => fullName(metadata)),
    localClaims: volumes.filter(isLocal).flatMap(({ spec }) => (spec.claimRef ? fullName(spec.claimRef) : [])),
  }
  return { result: { remains: leftovers } }
}

/** `gone` are the ids of all the members that this run removes. */
export const removeGoneMember: Planner<typeof specs.removeGoneMember> = ({ id, name, gone }, host) => {
  if (!findEtcd(host)) refuse(`${nodeName(host)} runs no etcd member, so it can take no snapshot`, 'Run again.')
  const stays = (member: CheckedMember) => !gone.includes(member.id)
  const until = async () => describeUnhealthy((await checkMembers(host)).filter(stays)) ?? true
  return {
    changes: [
      { kind: 'etcd-copy', name: `${host.runId}-with-${encodeURIComponent(name)}`, method: 'snapshot' },
      { kind: 'etcd-member-remove', id, why: name },
    ],
    waits: [{ what: 'the remaining etcd members to be healthy', timeout: 60, until }],
  }
}
