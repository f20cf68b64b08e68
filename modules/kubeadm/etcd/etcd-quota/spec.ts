import { defineSpec, required } from '#protocol/spec.ts'
import { preflight } from '../../arguments.ts'
import { allowDowntime, byteCount } from '../space-arguments.ts'

export const etcdQuota = defineSpec({
  name: 'etcd_quota',
  about:
    "Raises this member's `quota-backend-bytes` wherever its settings are, restarts it, and waits until every member " +
    'answers. It refuses to lower the quota, and to restart the member while another is down. An alarm is no obstacle. ' +
    'Run it on one host at a time.',
  args: { bytes: required(byteCount, 'The new quota.'), allow_downtime: allowDowntime, preflight },
})
