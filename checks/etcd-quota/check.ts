import { defineCheck, type Draft } from '#controller/doctor/check.ts'
import { byteSize } from '#lib/words.ts'
import { NEARLY_FULL } from '#modules/kubeadm/etcd/nearly-full.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'etcd-quota',
  finds: 'an etcd database that is near its quota, before the alarm NOSPACE stops all writes',
  after: ['etcd-members'],
  explains: [
    {
      sample: 'etcdDatabaseQuotaLowSpace: etcd cluster database is running full',
      pattern: /QuotaLowSpace|database is running full|etcdExcessiveDatabaseGrowth/i,
      cause: 'history, free pages or too many objects fill the database',
    },
  ],
  repairs: sharedRepairs('compact-etcd'),
  needs: [],
  uses: ['etcd', 'etcdMetrics'],
  evaluate({ etcd, etcdMetrics }): Draft[] {
    if (!etcd?.status || !etcdMetrics || etcdMetrics.quota <= 0) return []
    const [{ size, sizeInUse }, { quota }] = [etcd.status, etcdMetrics]
    // etcd-members tells of an alarm.
    if (size < NEARLY_FULL * quota || etcd.alarms.length > 0) return []
    const more = 'If the repair frees too little, it names what fills etcd. Delete that, or add `-e quota_bytes=SIZE`.'
    return [
      {
        subject: 'quota',
        severity: 'warning',
        message: "etcd's database is nearly full",
        evidence: [
          `it takes ${byteSize(size)} of a quota of ${byteSize(quota)} (${Math.floor((100 * size) / quota)}%), with ${byteSize(sizeInUse)} in use`,
        ],
        symptoms: ['at the quota, every write fails with "database space exceeded"'],
        advice: sizeInUse >= NEARLY_FULL * quota ? more : undefined,
        repair: { playbook: 'compact-etcd' },
        // Every member must be defragmented, whatever doctor's --limit.
        asGiven: true,
      },
    ]
  },
})
