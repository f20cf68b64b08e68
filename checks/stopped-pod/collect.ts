import { stoppedComponents } from '#agent/kubeadm/stopped-pods.ts'
import { defineCollector, EVERY_ROLE } from '../collector.ts'

export const stoppedPods = defineCollector({ on: EVERY_ROLE }, ({ host }) => stoppedComponents(host))
