import type { Planner } from '#agent/api/plan.ts'
import { fieldAt } from '#agent/formats/fields.ts'
import { nodePath, type ConfigMap, type Node, type Workload } from '#agent/formats/kube-objects.ts'
import { CORE_DNS, KUBE_PROXY, KUBE_PROXY_CONFIG } from '#agent/kubeadm/addons.ts'
import { listApiServers } from '#agent/kubeadm/api-servers.ts'
import { marksOnNode } from '#agent/kubeadm/installer.ts'
import { readClusterConfiguration, readClusterKubeletConfig } from '#agent/kubeadm/kubeadm-config.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'
import { refuse } from '#lib/errors.ts'
import { releaseIn } from '#lib/release.ts'
import type * as specs from './spec.ts'

export const clusterStatus: Planner<typeof specs.clusterStatus> = async ({ planesOnly }, host) => {
  const api = host.api()
  const [stored, apiServers, kubeProxy, proxyConfig, coreDns] = await Promise.all([
    readClusterConfiguration(host),
    listApiServers(host),
    api.get<Workload>(KUBE_PROXY),
    api.get<ConfigMap>(KUBE_PROXY_CONFIG),
    api.get<Workload>(CORE_DNS),
  ])
  const nodes = planesOnly
    ? (await Promise.all(apiServers.map(({ spec }) => api.get<Node>(nodePath(spec.nodeName!))))).flatMap(
        (node) => node ?? [],
      )
    : await api.list<Node>('/api/v1/nodes')
  const version =
    releaseIn(stored?.config.kubernetesVersion) ??
    refuse(
      'The ConfigMap kubeadm-config is missing, or has no version',
      'kubeadm cannot upgrade without it. Restore it.',
    )
  const gates = parseObject<{ featureGates?: object }>(proxyConfig?.data?.['config.conf'])?.featureGates ?? {}
  const cluster = {
    configuration: stored!.text,
    version,
    kubeletConfig: await readClusterKubeletConfig(host, version),
    kubeProxy: proxyConfig && {
      version: releaseIn(kubeProxy?.spec.template.spec.containers[0]!.image),
      gates: Object.entries(gates).map((gate) => gate.join('=')),
    },
    hasCoreDns: coreDns !== undefined,
    nodes: nodes.map((node) => ({
      name: node.metadata.name,
      kubelet: releaseIn(node.status?.nodeInfo?.kubeletVersion) ?? '',
      runtime: node.status?.nodeInfo?.containerRuntimeVersion ?? '',
      apiServer: releaseIn(
        apiServers.find(({ spec }) => spec.nodeName === node.metadata.name)?.spec.containers[0]!.image,
      ),
      installers: marksOnNode(node),
    })),
  }
  const edited = [proxyConfig && kubeProxy, coreDns].flatMap((addon) =>
    addon && isEdited(addon) ? addon.metadata.name : [],
  )
  const warn = (name: string) =>
    `kubeadm writes the pods of ${name} afresh, and someone has edited them. Make those edits again afterwards.`
  return { result: { cluster }, warnings: edited.map(warn) }
}

/** The API server records who has set each field. */
function isEdited({ metadata }: Workload): boolean {
  const others = metadata.managedFields?.filter(({ manager }) => manager !== 'kubeadm') ?? []
  return others.some(({ fieldsV1 }) => fieldAt(fieldsV1, ['f:spec', 'f:template', 'f:spec']))
}
