import { defineCheck, type Draft } from '#controller/doctor/check.ts'
import { span } from '#lib/words.ts'
import { ETCD_TIMEOUT, LEASE_LOST } from '../shared/errors.ts'

/** Fewer may all be from a boot, when every disk is busy. */
const ENOUGH_FSYNCS = 1000
/** The share that may take longer than so many milliseconds. etcd's heartbeat is 100 ms, and its election timeout 1 s. */
const TOLERATED = [
  { milliseconds: 128, share: 0.05 },
  { milliseconds: 512, share: 0.01 },
]

export default defineCheck({
  id: 'etcd-slow-disk',
  finds: 'a disk that takes so long to sync that etcd misses heartbeats',
  after: ['etcd-members'],
  before: ['control-plane-health'],
  explains: [
    { ...LEASE_LOST, cause: "etcd's disk is slow" },
    { ...ETCD_TIMEOUT, cause: "etcd's disk is slow" },
    {
      sample: 'leader failed to send out heartbeat on time; took too long, leader is overloaded likely from slow disk',
      pattern: /heartbeat on time|slow fdatasync|apply request took too long/i,
      cause: "etcd's disk is slow, or shared with other work",
    },
  ],
  needs: [],
  uses: ['etcd', 'etcdMetrics'],
  evaluate({ etcd, etcdMetrics, now }): Draft[] {
    if (!etcdMetrics || etcdMetrics.fsyncs.total < ENOUGH_FSYNCS) return []
    const { total, over } = etcdMetrics.fsyncs
    const shareOver = (milliseconds: number) => (over[milliseconds] ?? 0) / total
    const exceeded = TOLERATED.filter(({ milliseconds, share }) => shareOver(milliseconds) > share)
    if (exceeded.length === 0) return []
    return [
      {
        subject: 'fsync',
        severity: 'warning',
        message: "etcd's disk is slow",
        evidence: [
          `etcd has synced its log ${total} times in the ${span(now - etcdMetrics.started)} since it started`,
          ...exceeded.map(
            ({ milliseconds }) => `${(100 * shareOver(milliseconds)).toFixed(1)}% of them took over ${milliseconds} ms`,
          ),
        ],
        symptoms: ['"etcdserver: request timed out", and controllers that restart with "leaderelection lost"'],
        advice: `etcd wants 99% of its syncs under 10 ms. Give ${etcd?.dataDir ?? 'its data'} a faster disk, or move other writers off that one. Longer timeouts and leases only hide it.`,
        breaks: ['etcd'],
      },
    ]
  },
})
