import { NodemendError } from '#lib/errors.ts'
import type { ClusterConfiguration } from '#protocol/control-plane.ts'
import type { Host } from '../api/host.ts'
import type { ConfigMap } from '../formats/kube-objects.ts'
import { parseObject } from './yaml-object.ts'

export const KUBEADM_CONFIG = '/api/v1/namespaces/kube-system/configmaps/kubeadm-config'

/** As it is stored in the cluster, with its text for an edit. Undefined if the cluster has none. */
export async function readClusterConfiguration(
  host: Host,
): Promise<{ text: string; config: ClusterConfiguration } | undefined> {
  const text = (await host.api().get<ConfigMap>(KUBEADM_CONFIG))?.data?.ClusterConfiguration
  if (text === undefined) return undefined
  const config = parseObject<ClusterConfiguration>(text)
  if (config) return { text, config }
  throw new NodemendError('task-failed', 'ClusterConfiguration in the ConfigMap kubeadm-config is not a YAML mapping', {
    hint: 'Correct it with `kubectl -n kube-system edit configmap kubeadm-config`.',
  })
}

/** The text of the KubeletConfiguration that kubeadm gives to each node. */
export async function readClusterKubeletConfig(host: Host, version?: string): Promise<string | undefined> {
  return (await findKubeletConfigMap(host, version))?.text
}

/** Before 1.24 its name held the version. */
export async function findKubeletConfigMap(host: Host, version = '') {
  for (const name of ['kubelet-config', `kubelet-config-${/1\.\d+/.exec(version)?.[0]}`]) {
    const path = `/api/v1/namespaces/kube-system/configmaps/${name}`
    const stored = await host.api().get<ConfigMap>(path)
    if (stored) return { path, text: stored.data?.kubelet }
  }
}
