import { readCniState } from '#agent/kubeadm/cni-state.ts'
import { defineCollector, NODES } from '../../collector.ts'

export const cni = defineCollector({ on: NODES }, ({ host }) => readCniState(host))
