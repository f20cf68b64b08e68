// The repairs that several checks print, so that all of them give `--fix` the same order.
import type { Check } from '#controller/doctor/check.ts'

const FIX_ORDERS = {
  'free-disk': 1,
  'prepare-node': 2,
  'fix-runtime': 3,
  'fix-kubelet': 4,
  'fix-pki': 5,
  'fix-manifest': 6,
  'compact-etcd': 15,
  'change-node-ip': 20,
  'release-pod-addresses': 45,
  'fix-cni-conflict': 80,
}

export type SharedRepair = keyof typeof FIX_ORDERS

export function sharedRepairs(...playbooks: SharedRepair[]): Check['repairs'] {
  return Object.fromEntries(playbooks.map((playbook) => [playbook, { fixOrder: FIX_ORDERS[playbook] }]))
}
