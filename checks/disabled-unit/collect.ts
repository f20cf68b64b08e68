import { nodeServices, readUnits } from '#agent/kubeadm/node-units.ts'
import { defineCollector, WITH_KUBELET } from '../collector.ts'

export const nodeUnits = defineCollector({ on: WITH_KUBELET }, ({ host }) => readUnits(host, nodeServices(host)))
