import { defineSpec } from '#protocol/spec.ts'

export const recreateStalePods = defineSpec({
  name: 'recreate_stale_pods',
  about:
    'Recreates the pods on this control plane that are older than a certificate or kubeconfig which they mount from ' +
    'the host. Static pods are left to static_pods.',
  args: {},
})
