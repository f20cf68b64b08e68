// The objects in the API that hold a node's address.
import type { Host } from '#agent/api/host.ts'
import type { Workload } from '#agent/formats/kube-objects.ts'
import { KUBE_PROXY } from '#agent/kubeadm/addons.ts'
import { findCniDaemonSets } from '#agent/kubeadm/cni.ts'

export const NODE_ANNOTATION = /^flannel\.alpha\.coreos\.com\/(?:node-)?public-ip|^projectcalico\.org\/IPv[46]Address$/

const CNI_DEPLOYMENT = /^(?:cilium-operator|calico-typha|calico-kube-controllers|tigera-operator)$/

/** The DaemonSets of kube-proxy and the CNI, and the CNI's Deployments. */
export async function networkWorkloads(host: Host): Promise<{ path: string; workload: Workload }[]> {
  const api = host.api()
  const [kubeProxy, cnis, deployments] = await Promise.all([
    api.get<Workload>(KUBE_PROXY),
    findCniDaemonSets(host),
    api.list<Workload>('/apis/apps/v1/deployments'),
  ])
  const pathOf = ({ metadata }: Workload) =>
    `/apis/apps/v1/namespaces/${metadata.namespace}/deployments/${metadata.name}`
  return [
    ...(kubeProxy ? [{ path: KUBE_PROXY, workload: kubeProxy }] : []),
    ...cnis.map(({ path, daemonSet }) => ({ path, workload: daemonSet })),
    ...deployments
      .filter(({ metadata }) => CNI_DEPLOYMENT.test(metadata.name))
      .map((workload) => ({ path: pathOf(workload), workload })),
  ]
}
