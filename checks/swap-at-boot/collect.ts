import { swapSources as readSources } from '#agent/kubeadm/swap.ts'
import { defineCollector, WITH_KUBELET } from '../collector.ts'

export const swapSources = defineCollector({ on: WITH_KUBELET }, ({ host }) =>
  readSources(host).map(({ name }) => name),
)
