import { defaulted, defineSpec, defineStep, listOf, optional, signature, text } from '#protocol/spec.ts'
import { feature_gates, settingsType, timeout } from '../arguments.ts'

export const kubeProxySettings = defineSpec({
  name: 'kube_proxy_settings',
  about:
    "Sets fields in kube-proxy's ConfigMap, and recreates its pods one node at a time. It fails with the line from " +
    'the log of the first that does not stay up, or does not know one of those fields.',
  args: {
    config: defaulted(settingsType, {}, 'Fields of KubeProxyConfiguration.'),
    feature_gates,
    nodes: optional(listOf(text), 'The Nodes whose pods to recreate. By default, all.'),
    timeout,
  },
  agent: signature<{}, { stale: string[] }>(),
})

export const restartKubeProxy = defineStep<{ node: string; fields: string[]; timeout: number }>('restart_kube_proxy')
