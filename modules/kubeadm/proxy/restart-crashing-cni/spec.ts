import { defaulted, defineSpec, flag } from '#protocol/spec.ts'

export const restartCrashingCni = defineSpec({
  name: 'restart_crashing_cni',
  about: "Recreates the crash-looping CNI pods that are older than their node's kube-proxy pod, to end their back-off.",
  args: { any_age: defaulted(flag, false, 'Also the younger ones, as when kube-proxy has just been repaired.') },
  cluster: true,
})
