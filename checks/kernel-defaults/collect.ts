import { protectedSysctls } from '#agent/kubeadm/sysctls.ts'
import { defineCollector, WITH_KUBELET } from '../collector.ts'

/** Empty unless kubelet has `protectKernelDefaults`. */
export const kernelDefaults = defineCollector({ on: WITH_KUBELET }, ({ host }) => protectedSysctls(host))
