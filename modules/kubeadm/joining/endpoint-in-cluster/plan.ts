import type { Change, Planner } from '#agent/api/plan.ts'
import { editFields, serverFields } from '#agent/formats/address-fields.ts'
import type { ConfigMap } from '#agent/formats/kube-objects.ts'
import { setKey } from '#agent/formats/yaml-edit.ts'
import { CLUSTER_INFO, KUBE_PROXY_CONFIG } from '#agent/kubeadm/addons.ts'
import { findCniDaemonSets } from '#agent/kubeadm/cni.ts'
import { readClusterConfiguration } from '#agent/kubeadm/kubeadm-config.ts'
import { patchConfiguration } from '../../settings/cluster-configuration.ts'
import { editKubeProxy } from '../../settings/kube-proxy.ts'
import type * as specs from './spec.ts'

const KEY = 'kubeconfig.conf'

export const endpointInCluster: Planner<typeof specs.endpointInCluster> = async ({ endpoint }, host) => {
  const [stored, info, proxy, cnis] = await Promise.all([
    readClusterConfiguration(host),
    host.api().get<ConfigMap>(CLUSTER_INFO),
    host.api().get<ConfigMap>(KUBE_PROXY_CONFIG),
    findCniDaemonSets(host),
  ])
  const { text, config } = stored!
  const pointed = (kubeconfig: string) => editFields(kubeconfig, serverFields(), () => `https://${endpoint}`)
  const why = `point it at ${endpoint}`
  const from = info!.data!.kubeconfig!
  const edits = [{ at: ['data', 'kubeconfig'], from, to: pointed(from) }]
  const ofInfo: Change[] = from === pointed(from) ? [] : [{ kind: 'api-patch', path: CLUSTER_INFO, edits, why }]
  const { changes = [], stale = [] } = proxy?.data?.[KEY]
    ? await editKubeProxy(host, proxy, KEY, pointed(proxy.data[KEY]), why)
    : {}
  const isNew = !config.controlPlaneEndpoint
  const pinned = cnis.filter(
    ({ daemonSet }) => isNew && JSON.stringify(daemonSet.spec).includes('KUBERNETES_SERVICE_HOST'),
  )
  return {
    changes: [
      ...patchConfiguration(text, isNew ? setKey(text, ['controlPlaneEndpoint'], endpoint) : text, `set ${endpoint}`),
      ...ofInfo,
      ...changes,
    ],
    warnings: pinned.map(
      ({ daemonSet }) => `${daemonSet.metadata.name} has its own address for the API. Point it at ${endpoint} too.`,
    ),
    result: { stale },
  }
}
