import { NodemendError } from '../../protocol/errors.ts'
import type { ConfigMap, EnvVar } from '../formats/kube-objects.ts'
import type { Host } from '../host/host.ts'
import { parseObject } from './yaml-object.ts'

export const KUBEADM_CONFIG = '/api/v1/namespaces/kube-system/configmaps/kubeadm-config'

interface Component {
  /** A mapping up to v1beta3, a list from v1beta4. */
  extraArgs?: Record<string, string> | { name: string; value: string }[]
  extraEnvs?: EnvVar[]
}

export interface ClusterConfiguration {
  apiVersion: string
  kubernetesVersion?: string
  controlPlaneEndpoint?: string
  certificatesDir?: string
  networking?: { serviceSubnet?: string; podSubnet?: string; dnsDomain?: string }
  apiServer?: Component & { certSANs?: string[] }
  controllerManager?: Component
  scheduler?: Component
  etcd?: {
    local?: Component & { dataDir?: string; serverCertSANs?: string[]; peerCertSANs?: string[] }
    external?: { endpoints?: string[] }
  }
}

/** As it is stored in the cluster, with its text for an edit. Undefined if the cluster has none. */
export async function readClusterConfiguration(
  host: Host,
): Promise<{ text: string; config: ClusterConfiguration } | undefined> {
  const text = (await host.api().get<ConfigMap>(KUBEADM_CONFIG))?.data?.ClusterConfiguration
  if (text === undefined) return undefined
  const config = parseObject<ClusterConfiguration>(text)
  if (config) return { text, config }
  throw new NodemendError('task-failed', 'ClusterConfiguration in the ConfigMap kubeadm-config is not a YAML mapping', {
    hint: 'Mend it with `kubectl -n kube-system edit configmap kubeadm-config`.',
  })
}
