// A control plane's part in removing a host that is gone. The controller judges what it tells.
import { messageOf } from '../../../../../protocol/errors.ts'
import type { Remains, Roster } from '../../../../../protocol/reset.ts'
import { resolveOn } from '../../../../cluster/api-route.ts'
import { ailments, checkMembers, type CheckedMember } from '../../../../cluster/etcd-members.ts'
import { KUBEADM_CONFIG, readClusterConfiguration } from '../../../../cluster/kubeadm-config.ts'
import { nodeName } from '../../../../cluster/kubelet.ts'
import { listedNode } from '../../../../cluster/listed-node.ts'
import { findEtcd } from '../../../../cluster/local-etcd.ts'
import { checkClusters } from '../../../../cluster/quorum.ts'
import { addressesIn } from '../../../../formats/address-text.ts'
import { joinHostPort, splitHostPort } from '../../../../formats/address.ts'
import { controllerOf, fullName, type ConfigMap, type Node, type Pod } from '../../../../formats/kube-objects.ts'
import type { Host } from '../../../../host/host.ts'
import type { Planner } from '../../../module.ts'
import { refuse } from '../refuse.ts'

interface Volume {
  spec: {
    claimRef?: { namespace: string; name: string }
    nodeAffinity?: { required?: { nodeSelectorTerms: { matchExpressions?: { values?: string[] }[] }[] } }
  }
}

/** Of sshd and kubelet. */
const PORTS = [22, 10_250]
const DIAL_SECONDS = 2

export const readRoster: Planner<object> = async (_args, host) => {
  const nodes = await host.api().list<Node>('/api/v1/nodes')
  const clusters = await checkClusters(host).catch((error: unknown) =>
    refuse(`There is no telling whether etcd can spare this host: ${messageOf(error)}`, 'Mend etcd first.'),
  )
  const roster: Roster = {
    seenFrom: nodeName(host),
    hasMember: !!findEtcd(host),
    nodes: nodes.map(listedNode),
    members: clusters,
    mentions: await mentionsInKubeadmConfig(host),
  }
  return { result: { roster } }
}

async function mentionsInKubeadmConfig(host: Host): Promise<Roster['mentions']> {
  const { controlPlaneEndpoint, etcd } = (await readClusterConfiguration(host))?.config ?? {}
  const places = {
    controlPlaneEndpoint: controlPlaneEndpoint ? await resolveOn(host, splitHostPort(controlPlaneEndpoint).host) : [],
    'etcd.external.endpoints': addressesIn(String(etcd?.external?.endpoints)),
    ClusterStatus: addressesIn((await host.api().get<ConfigMap>(KUBEADM_CONFIG))?.data?.ClusterStatus ?? ''),
  }
  return Object.entries(places).flatMap(([place, addresses]) => addresses.map((address) => ({ place, address })))
}

/** The control plane may well reach a host that the controller does not. */
export const findRemains: Planner<{ node?: string; addresses: string[]; ports: number[] }> = async (args, host) => {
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
  const remains: Remains = {
    answering: (await Promise.all(dials)).flat(),
    unmanagedPods: pods.filter((pod) => !controllerOf(pod)).map(({ metadata }) => fullName(metadata)),
    localClaims: volumes.filter(isLocal).flatMap(({ spec }) => (spec.claimRef ? fullName(spec.claimRef) : [])),
  }
  return { result: { remains } }
}

/** `gone` are the ids of all the members that this run removes. */
export const removeGoneMember: Planner<{ id: string; name: string; gone: string[] }> = ({ id, name, gone }, host) => {
  if (!findEtcd(host)) refuse(`${nodeName(host)} runs no etcd member, so it can take no snapshot`, 'Run again.')
  const stays = (member: CheckedMember) => !gone.includes(member.id)
  const until = async () => ailments((await checkMembers(host)).filter(stays)) ?? true
  return {
    changes: [
      { kind: 'etcd-copy', name: `${host.runId}-with-${encodeURIComponent(name)}`, method: 'snapshot' },
      { kind: 'etcd-member-remove', id, why: name },
    ],
    waits: [{ what: 'the remaining etcd members to be healthy', timeout: 60, until }],
  }
}
