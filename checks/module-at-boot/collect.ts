import { neededModules } from '#agent/kubeadm/kernel-modules.ts'
import { isInUse } from '#agent/kubeadm/units.ts'
import { requireLive } from '#agent/os/kernel.ts'
import { defineCollector, NODES } from '../collector.ts'

export const kernelModules = defineCollector({ on: NODES }, ({ host }) => {
  requireLive(host)
  // Docker loads br_netfilter before 27.3, so with Docker it is not known who has.
  const hasDocker = isInUse(host.files, 'docker')
  return neededModules(host).map((module) => ({ ...module, returns: module.returns || (hasDocker && module.isLoaded) }))
})
