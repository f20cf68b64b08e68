import type { Planner } from '#agent/api/plan.ts'
import { KUBEADM_CONFIG, readClusterConfiguration } from '#agent/kubeadm/kubeadm-config.ts'
import { applyToYaml, editLists, explain } from '../env-lists.ts'
import { policyOf } from '../policy.ts'
import type * as specs from './spec.ts'

const OWNER = 'The ConfigMap kubeadm-config'

export const proxyInKubeadmConfig: Planner<typeof specs.proxyInKubeadmConfig> = async (args, host) => {
  const policy = policyOf(args)
  const stored = await readClusterConfiguration(host)
  if (!stored) return { result: { msg: 'This cluster has no kubeadm-config.' } }
  const { text, config } = stored
  const lists = [
    { path: ['apiServer', 'extraEnvs'], env: config.apiServer?.extraEnvs },
    { path: ['controllerManager', 'extraEnvs'], env: config.controllerManager?.extraEnvs },
    { path: ['scheduler', 'extraEnvs'], env: config.scheduler?.extraEnvs },
    { path: ['etcd', 'local', 'extraEnvs'], env: config.etcd?.local?.extraEnvs },
  ]
  const edited = editLists(lists, policy, OWNER)
  if (edited.length === 0) return {}
  const { why, warnings } = explain(edited)
  const edits = [{ at: ['data', 'ClusterConfiguration'], from: text, to: applyToYaml(text, edited, OWNER) }]
  return { changes: [{ kind: 'api-patch', path: KUBEADM_CONFIG, edits, why }], warnings }
}
