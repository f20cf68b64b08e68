import { join } from 'node:path'
import type { Host, Planner } from '#agent/api/plan.ts'
import { joinHostPort } from '#agent/formats/address.ts'
import { isReady, nodePath, type ConfigMap, type Node } from '#agent/formats/kube-objects.ts'
import { CLUSTER_INFO } from '#agent/kubeadm/addons.ts'
import { recordedAddresses } from '#agent/kubeadm/api-route.ts'
import { listApiServers } from '#agent/kubeadm/api-servers.ts'
import { marksOnNode } from '#agent/kubeadm/installer.ts'
import { readClusterConfiguration, readClusterKubeletConfig } from '#agent/kubeadm/kubeadm-config.ts'
import { nodeName } from '#agent/kubeadm/kubelet.ts'
import { hasControlPlaneRole } from '#agent/kubeadm/listed-node.ts'
import { findStaticPod, flagsOf } from '#agent/kubeadm/static-pods.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'
import type { Dict } from '#lib/data.ts'
import { voters } from '#protocol/etcd-members.ts'
import { isCordonedByOperator } from '../../maintenance/cordon.ts'
import { externalEtcdTrouble, inspectMembers } from '../members.ts'
import type { ClusterView, NodeIdentity, SavedNode } from '../model.ts'
import { pkiDirOf, sharedKeyHashes } from '../pki.ts'
import type * as specs from './spec.ts'

/** Written by kubeadm, kubelet or a CNI about the node as it was. They write them again. */
const MACHINE_ANNOTATIONS = [
  /^(?:kubeadm\.alpha|node\.alpha|alpha|volumes|csi\.volume)\.kubernetes\.io\//,
  /^flannel\.alpha\.coreos\.com\/(?!.*(?:-overwrite|node-public-ip))/,
  /^projectcalico\.org\/(?:IPv[46]|Interfaces|Wireguard)/,
  /^(?:io\.cilium\.network\.|network\.cilium\.io\/|nodemend\/)/,
]
const CONDITION_TAINTS = /^node\.(?:kubernetes|cloudprovider\.kubernetes|cilium)\.io\//

export const viewCluster: Planner<typeof specs.viewCluster> = async (identity, host) => {
  const api = host.api()
  const [node, stored, info, apiServers] = await Promise.all([
    api.get<Node>(nodePath(identity.name)),
    readClusterConfiguration(host),
    api.get<ConfigMap>(CLUSTER_INFO),
    listApiServers(host),
  ])
  const nodes = await api.list<Node>('/api/v1/nodes')
  const serving = new Set([nodeName(host), ...apiServers.map(({ spec }) => spec.nodeName)])
  const pkiDir = pkiDirOf(host)
  const flags = flagsOf(findStaticPod(host, 'kube-apiserver')!)
  const address = flags['advertise-address'] ?? recordedAddresses(host)[0] ?? nodeName(host)
  const isStacked = findStaticPod(host, 'etcd')
  const view: ClusterView = {
    seenFrom: nodeName(host),
    peer: joinHostPort(address, flags['secure-port'] ?? 6443),
    encrypts: 'encryption-provider-config' in flags,
    ca: host.files.readText(join(pkiDir, 'ca.crt')) ?? '',
    sharedKeys: sharedKeyHashes(host.files, pkiDir),
    controlPlanes: nodes
      .filter((each) => serving.has(each.metadata.name) || hasControlPlaneRole(each))
      .map(({ metadata }) => metadata.name),
    controlPlaneEndpoint: stored?.config.controlPlaneEndpoint || undefined,
    kubernetesVersion: stored?.config.kubernetesVersion,
    configVersion: stored?.config.apiVersion,
    configuration: stored?.config,
    kubeletConfig: parseObject<Dict>(await readClusterKubeletConfig(host, stored?.config.kubernetesVersion)),
    clusterInfo: info && readClusterInfo(info),
    etcd: isStacked && (await viewEtcd(host, identity)),
    externalEtcdTrouble: isStacked ? undefined : await externalEtcdTrouble(host, identity),
    node: node && {
      saved: worthSaving(node),
      ready: isReady(node),
      installers: marksOnNode(node),
      machineId: node.status?.nodeInfo?.machineID,
      address: node.status?.addresses?.find(({ type }) => type === 'InternalIP')?.address,
    },
  }
  return { result: { view } }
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
  const [{ clusterId }, { others, trouble, alarmed }] = await Promise.all([
    host.etcd().status(),
    inspectMembers(host, identity),
  ])
  const peers = others.flatMap(({ name, peerUrls }) => peerUrls.map((url) => `${name}=${url}`))
  return { clusterId, others: voters(others).length, peers, trouble, corrupt: alarmed.length > 0 }
}

export function worthSaving(node: Node): SavedNode {
  const { labels = {}, annotations = {} } = node.metadata
  const own = Object.entries(annotations).filter(([key]) => !MACHINE_ANNOTATIONS.some((pattern) => pattern.test(key)))
  // A device plugin announces its resources again.
  const room = Object.entries(node.status?.allocatable ?? {}).filter(([name]) => !name.includes('/'))
  return {
    labels,
    annotations: Object.fromEntries(own),
    spec: {
      taints: (node.spec.taints ?? []).filter(({ key }) => !CONDITION_TAINTS.test(key)),
      unschedulable: isCordonedByOperator(node) || undefined,
      providerID: node.spec.providerID,
      podCIDR: node.spec.podCIDR,
      podCIDRs: node.spec.podCIDRs,
    },
    status: { allocatable: Object.fromEntries(room) },
  }
}
