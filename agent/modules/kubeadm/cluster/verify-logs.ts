import type * as specs from '../../../../protocol/modules/cluster.ts'
import { logsWork } from '../../../cluster/pod-logs.ts'
import { findStaticPod } from '../../../cluster/static-pods.ts'
import type { Module } from '../../module.ts'

export const verifyLogs: Module<typeof specs.verifyLogs> = ({ node, timeout }, host) => {
  if (!findStaticPod(host, 'kube-apiserver')) return { result: { skipped: true, msg: 'This host runs no API server' } }
  if (!host.live) return { result: { skipped: true, msg: 'Logs can be fetched only on a running host' } }
  return { waits: [{ ...logsWork(host, node), timeout }] }
}
