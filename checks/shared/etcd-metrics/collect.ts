import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { defineCollector, NODES } from '../../collector.ts'

/** What the host's own member has measured since it started. Other checks tell of one that does not answer. */
export const etcdMetrics = defineCollector({ on: [...NODES, 'etcd'] }, async ({ host }) => {
  if (!findEtcd(host)) return undefined
  const text = await host
    .etcd()
    .metrics()
    .catch(() => '')
  if (!text) return undefined
  const valueOf = (name: string) => Number(new RegExp(`^${name} (\\S+)$`, 'm').exec(text)?.[1] ?? 0)
  const buckets = text.matchAll(/^etcd_disk_wal_fsync_duration_seconds_bucket\{le="([\d.]+)"\} (\S+)$/gm)
  const total = valueOf('etcd_disk_wal_fsync_duration_seconds_count')
  return {
    /** In bytes. It is not above 0 where the member has none. */
    quota: valueOf('etcd_server_quota_backend_bytes'),
    started: valueOf('process_start_time_seconds') * 1000,
    fsyncs: {
      total,
      /** How many of them took longer than so many milliseconds. */
      over: Object.fromEntries(
        [...buckets].map(([, limit, within]) => [Math.round(Number(limit) * 1000), total - Number(within)]),
      ),
    },
  }
})
