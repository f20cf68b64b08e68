import { internalAddresses, isReady, readyCondition } from '#agent/formats/kube-objects.ts'
import type { ConfigMap, Lease, Workload } from '#agent/formats/kube-objects.ts'
import { CLUSTER_INFO, KUBE_PROXY_CONFIG } from '#agent/kubeadm/addons.ts'
import { podRangesOf } from '#agent/kubeadm/cni-state.ts'
import { cnisAmong } from '#agent/kubeadm/cni.ts'
import { readClusterConfiguration } from '#agent/kubeadm/kubeadm-config.ts'
import { listedNode } from '#agent/kubeadm/listed-node.ts'
import { defineCollector } from '../../collector.ts'
import { clusterIn, dial, serverIn } from '../addresses/collect.ts'
import { keyIdsIn } from '../pki/collect.ts'
import { kubeProxyAbsence } from './kube-proxy.ts'
import { clusterLocks, cordonOf } from './marks.ts'

export const api = defineCollector({ on: ['control-plane'] }, ({ apiProbe }) => apiProbe())

export const cluster = defineCollector({ on: ['control-plane'], fromApi: true }, async (context) => {
  const client = await context.api()
  const [nodes, leases, daemonSets, info, kubeProxy, kubeadm] = await Promise.all([
    context.nodes(),
    client.list<Lease>('/apis/coordination.k8s.io/v1/namespaces/kube-system/leases'),
    client.list<Workload>('/apis/apps/v1/daemonsets'),
    client.get<ConfigMap>(CLUSTER_INFO),
    client.get<ConfigMap>(KUBE_PROXY_CONFIG),
    readClusterConfiguration(context.host),
  ])
  const cnis = cnisAmong(daemonSets)
  const servers = await Promise.all([
    dial(context, 'ConfigMap kube-system/kube-proxy', serverIn(kubeProxy?.data?.['kubeconfig.conf'])),
    dial(context, 'ConfigMap kube-public/cluster-info', serverIn(info?.data?.kubeconfig)),
    dial(context, 'ConfigMap kube-system/kubeadm-config', kubeadm?.config.controlPlaneEndpoint),
  ])
  return {
    nodes: nodes.map((node) => ({
      ...listedNode(node),
      addresses: internalAddresses(node),
      podRanges: podRangesOf(node),
      created: Date.parse(node.metadata.creationTimestamp ?? ''),
      cordon: cordonOf(node),
      cloudProvider: node.spec?.providerID?.split(':')[0],
      notReady: isReady(node) ? undefined : (readyCondition(node)?.message ?? 'it has never reported'),
    })),
    locks: clusterLocks(leases, daemonSets),
    servers: servers.flat(),
    /** Those of the CA in cluster-info. */
    caKeyIds: keyIdsIn(atob(clusterIn(info?.data?.kubeconfig)?.['certificate-authority-data'] ?? '')),
    /** The known CNIs that have a DaemonSet. */
    cnis: cnis.map(({ cni }) => cni.name),
    kubeProxyAbsence: await kubeProxyAbsence(client, daemonSets).catch(() => undefined),
    leases: leases.map(({ metadata, spec }) => ({ name: metadata.name, renewed: Date.parse(spec?.renewTime ?? '') })),
  }
})
