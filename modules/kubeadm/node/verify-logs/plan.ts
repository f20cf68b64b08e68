import type { Planner } from '#agent/api/plan.ts'
import { logsWork } from '#agent/kubeadm/pod-logs.ts'
import { findStaticPod } from '#agent/kubeadm/static-pods.ts'
import type * as specs from './spec.ts'

export const verifyLogs: Planner<typeof specs.verifyLogs> = ({ node, timeout }, host) => {
  if (!findStaticPod(host, 'kube-apiserver')) return { result: { skipped: true, msg: 'This host runs no API server' } }
  if (!host.live) return { result: { skipped: true, msg: 'Logs can be fetched only on a running host' } }
  return { waits: [{ ...logsWork(host, node), timeout }] }
}
