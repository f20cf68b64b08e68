import type { Planner } from '#agent/api/plan.ts'
import { appendItem, setKey } from '#agent/formats/yaml-edit.ts'
import { KUBEADM_CONFIG, readClusterConfiguration } from '#agent/kubeadm/kubeadm-config.ts'
import type { ClusterConfiguration } from '#protocol/control-plane.ts'
import { QUOTA_FLAG } from '../space-quota.ts'
import type * as specs from './spec.ts'

const EXTRA_ARGS = ['etcd', 'local', 'extraArgs']

export const kubeadmConfigEtcdQuota: Planner<typeof specs.kubeadmConfigEtcdQuota> = async ({ bytes }, host) => {
  const stored = await readClusterConfiguration(host)
  if (!stored) return { warnings: ['The cluster has no kubeadm-config to keep the quota in.'] }
  const to = stored.config.etcd?.external ? stored.text : withQuota(stored.text, stored.config, String(bytes))
  if (to === stored.text) return {}
  const edits = [{ at: ['data', 'ClusterConfiguration'], from: stored.text, to }]
  return { changes: [{ kind: 'api-patch', path: KUBEADM_CONFIG, edits, why: `set ${QUOTA_FLAG}` }] }
}

function withQuota(text: string, { apiVersion, etcd }: ClusterConfiguration, value: string): string {
  const given = etcd?.local?.extraArgs ?? (/v1beta[123]$/.test(apiVersion) ? {} : [])
  if (!Array.isArray(given)) return setKey(text, [...EXTRA_ARGS, QUOTA_FLAG], value)
  const index = given.findLastIndex(({ name }) => name === QUOTA_FLAG)
  return index < 0
    ? appendItem(text, EXTRA_ARGS, { name: QUOTA_FLAG, value })
    : setKey(text, [...EXTRA_ARGS, index, 'value'], value)
}
