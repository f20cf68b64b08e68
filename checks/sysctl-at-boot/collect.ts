import { networkSysctls } from '#agent/kubeadm/sysctls.ts'
import { defineCollector, NODES } from '../collector.ts'

export const sysctls = defineCollector({ on: NODES }, ({ host }) => networkSysctls(host))
