import { join } from 'node:path'
import type { ClusterView, NodeIdentity, SavedNode } from '../../../../../protocol/reset.ts'
import { CLUSTER_INFO } from '../../../../cluster/addons.ts'
import { ailments, checkMembers } from '../../../../cluster/etcd-members.ts'
import { readClusterConfiguration } from '../../../../cluster/kubeadm-config.ts'
import { nodeName } from '../../../../cluster/kubelet.ts'
import { findStaticPod } from '../../../../cluster/static-pods.ts'
import { parseObject } from '../../../../cluster/yaml-object.ts'
import { isReady, nodePath, type ConfigMap, type Node, type Pod } from '../../../../formats/kube-objects.ts'
import type { EtcdMember } from '../../../../host/etcd.ts'
import type { Host } from '../../../../host/host.ts'
import type { Planner } from '../../../module.ts'
import { isCordonedByOperator } from '../drain.ts'
import { pkiDirOf, sharedKeyHashes } from './pki.ts'

/** Written by kubeadm, kubelet or a CNI about the node as it was. They write them again. */
const MACHINE_ANNOTATIONS = [
  /^(?:kubeadm\.alpha|node\.alpha|alpha|volumes|csi\.volume)\.kubernetes\.io\//,
  /^flannel\.alpha\.coreos\.com\/(?!.*(?:-overwrite|node-public-ip))/,
  /^projectcalico\.org\/(?:IPv[46]|Interfaces|Wireguard)/,
  /^(?:io\.cilium\.network\.|network\.cilium\.io\/|nodemend\/)/,
]
const CONDITION_TAINTS = /^node\.(?:kubernetes|cloudprovider\.kubernetes|cilium)\.io\//

export const viewCluster: Planner<NodeIdentity> = async (identity, host) => {
  const api = host.api()
  const [node, stored, info, apiServers] = await Promise.all([
    api.get<Node>(nodePath(identity.name)),
    readClusterConfiguration(host),
    api.get<ConfigMap>(CLUSTER_INFO),
    api.list<Pod>('/api/v1/namespaces/kube-system/pods', { labelSelector: 'component=kube-apiserver' }),
  ])
  const nodes = await api.list<Node>('/api/v1/nodes')
  const serving = new Set([nodeName(host), ...apiServers.map(({ spec }) => spec.nodeName)])
  const pkiDir = pkiDirOf(host)
  const view: ClusterView = {
    seenFrom: nodeName(host),
    ca: host.files.readText(join(pkiDir, 'ca.crt')) ?? '',
    sharedKeys: sharedKeyHashes(host.files, pkiDir),
    controlPlanes: nodes
      .filter((each) => serving.has(each.metadata.name) || hasRole(each))
      .map(({ metadata }) => metadata.name),
    controlPlaneEndpoint: stored?.config.controlPlaneEndpoint || undefined,
    kubernetesVersion: stored?.config.kubernetesVersion,
    configVersion: stored?.config.apiVersion,
    clusterInfo: info && readClusterInfo(info),
    etcd: findStaticPod(host, 'etcd') && (await viewEtcd(host, identity)),
    node: node && {
      saved: worthSaving(node),
      ready: isReady(node),
      machineId: node.status?.nodeInfo?.machineID,
      address: node.status?.addresses?.find(({ type }) => type === 'InternalIP')?.address,
    },
  }
  return { result: { view } }
}

function hasRole({ metadata }: Node): boolean {
  return ['control-plane', 'master'].some((role) => metadata.labels?.[`node-role.kubernetes.io/${role}`] !== undefined)
}

function readClusterInfo({ data }: ConfigMap): ClusterView['clusterInfo'] {
  const cluster = parseObject<{ clusters?: { cluster?: Record<string, string> }[] }>(data?.kubeconfig)?.clusters?.[0]
    ?.cluster
  return {
    server: cluster?.server,
    ca: Buffer.from(cluster?.['certificate-authority-data'] ?? '', 'base64').toString(),
  }
}

async function viewEtcd(host: Host, identity: NodeIdentity): Promise<ClusterView['etcd']> {
  const [{ clusterId }, members] = await Promise.all([host.etcd().status(), checkMembers(host)])
  const own = memberOf(members, identity)
  const others = members.filter((member) => member !== own)
  return { clusterId, others: others.length, trouble: ailments(others) }
}

/** By its name, since the node's address may have been another member's. One that never started has only a URL. */
export function memberOf<T extends EtcdMember>(members: T[], { name, peerUrls }: NodeIdentity): T | undefined {
  const byUrl = (member: T) => member.peerUrls.some((url) => peerUrls.includes(url))
  return members.find((member) => member.name === name) ?? members.find((member) => !member.name && byUrl(member))
}

export function worthSaving(node: Node): SavedNode {
  const { labels = {}, annotations = {} } = node.metadata
  const own = Object.entries(annotations).filter(([key]) => !MACHINE_ANNOTATIONS.some((pattern) => pattern.test(key)))
  return {
    labels,
    annotations: Object.fromEntries(own),
    spec: {
      taints: (node.spec.taints ?? []).filter(({ key }) => !CONDITION_TAINTS.test(key)),
      unschedulable: isCordonedByOperator(node) || undefined,
      providerID: node.spec.providerID,
    },
  }
}
