import { defineSpec } from '#protocol/spec.ts'

export const restartStaleKubelet = defineSpec({
  name: 'restart_stale_kubelet',
  about: "Restarts kubelet if it is older than its kubeconfig or its CA's file, or does not run.",
  args: {},
})
