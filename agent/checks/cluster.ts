import type { ClusterView } from '../../protocol/health.ts'
import { CLUSTER_INFO, KUBE_PROXY_CONFIG } from '../cluster/addons.ts'
import { podRangesOf } from '../cluster/cni-state.ts'
import { cnisAmong } from '../cluster/cni.ts'
import { readClusterConfiguration } from '../cluster/kubeadm-config.ts'
import { listedNode } from '../cluster/listed-node.ts'
import { nodeAddressesIn } from '../formats/address.ts'
import {
  isReady,
  readyCondition,
  type ConfigMap,
  type Lease,
  type Node,
  type Workload,
} from '../formats/kube-objects.ts'
import { clusterIn, dial, serverIn } from './addresses.ts'
import { clusterLocks, cordonOf } from './left-behind.ts'
import { keyIdsIn } from './pki.ts'
import type { Visit } from './visit.ts'

export async function cluster(visit: Visit): Promise<ClusterView> {
  const api = await visit.api()
  const [nodes, leases, daemonSets, info, kubeProxy, kubeadm] = await Promise.all([
    visit.nodes(),
    api.list<Lease>('/apis/coordination.k8s.io/v1/namespaces/kube-system/leases'),
    api.list<Workload>('/apis/apps/v1/daemonsets'),
    api.get<ConfigMap>(CLUSTER_INFO),
    api.get<ConfigMap>(KUBE_PROXY_CONFIG),
    readClusterConfiguration(visit.host),
  ])
  const cnis = cnisAmong(daemonSets)
  const servers = await Promise.all([
    dial(visit, 'ConfigMap kube-system/kube-proxy', serverIn(kubeProxy?.data?.['kubeconfig.conf'])),
    dial(visit, 'ConfigMap kube-public/cluster-info', serverIn(info?.data?.kubeconfig)),
    dial(visit, 'ConfigMap kube-system/kubeadm-config', kubeadm?.config.controlPlaneEndpoint),
  ])
  return {
    nodes: nodes.map((node) => ({
      ...listedNode(node),
      addresses: internalAddresses(node),
      podRanges: podRangesOf(node),
      cordon: cordonOf(node),
      cloudProvider: node.spec?.providerID?.split(':')[0],
      notReady: isReady(node) ? undefined : (readyCondition(node)?.message ?? 'it has never reported'),
    })),
    locks: clusterLocks(leases, daemonSets),
    servers: servers.flat(),
    caKeyIds: keyIdsIn(atob(clusterIn(info?.data?.kubeconfig)?.['certificate-authority-data'] ?? '')),
    cnis: cnis.map(({ cni }) => cni.name),
    leases: leases.map(({ metadata, spec }) => ({ name: metadata.name, renewed: Date.parse(spec?.renewTime ?? '') })),
  }
}

export function internalAddresses({ status }: Node): string[] {
  return nodeAddressesIn(
    (status?.addresses ?? []).flatMap(({ type, address }) => (type === 'InternalIP' ? address : [])),
  )
}
