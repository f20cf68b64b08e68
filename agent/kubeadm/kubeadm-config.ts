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

/** The text of the KubeletConfiguration that kubeadm gives to each node. Before 1.24 its name held the version. */
export async function readClusterKubeletConfig(host: Host, version = ''): Promise<string | undefined> {
  const read = (name: string) => host.api().get<ConfigMap>(`/api/v1/namespaces/kube-system/configmaps/${name}`)
  const stored = (await read('kubelet-config')) ?? (await read(`kubelet-config-${/1\.\d+/.exec(version)?.[0]}`))
  return stored?.data?.kubelet
}
