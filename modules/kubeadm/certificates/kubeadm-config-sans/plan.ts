import type { Planner } from '#agent/api/plan.ts'
import { parseAddress } from '#agent/formats/address.ts'
import { appendItem } from '#agent/formats/yaml-edit.ts'
import { KUBEADM_CONFIG, readClusterConfiguration } from '#agent/kubeadm/kubeadm-config.ts'
import type * as specs from './spec.ts'

export const kubeadmConfigSans: Planner<typeof specs.kubeadmConfigSans> = async ({ sans, preflight }, host) => {
  const stored = await readClusterConfiguration(host)
  if (!stored) return { warnings: preflight ? [] : ['The cluster has no kubeadm-config to keep the names in.'] }
  const present = (stored.config.apiServer?.certSANs ?? []).map(
    (name) => parseAddress(name)?.text ?? name.toLowerCase(),
  )
  const added = [...new Set(sans)].filter((name) => !present.includes(name))
  const to = added.reduce((text, name) => appendItem(text, ['apiServer', 'certSANs'], name), stored.text)
  if (preflight || added.length === 0) return {}
  const edits = [{ at: ['data', 'ClusterConfiguration'], from: stored.text, to }]
  return { changes: [{ kind: 'api-patch', path: KUBEADM_CONFIG, edits, why: `add ${added.join(', ')}` }] }
}
