import type { EtcdHealth } from '../../protocol/health.ts'
import { checkMembers } from '../cluster/etcd-members.ts'
import { findStaticPod, flagsOf } from '../cluster/static-pods.ts'
import { timed, type Visit } from './visit.ts'

export async function etcd({ host }: Visit): Promise<EtcdHealth> {
  const pod = findStaticPod(host, 'etcd')
  if (!pod) throw new Error('etcd is external')
  const flags = flagsOf(pod)
  const own = host.etcd()
  // Without quorum a member answers only some of these. Its health says why.
  const [probe, status, members, alarms] = await Promise.all([
    timed(() => own.health()),
    own.status().catch(() => undefined),
    checkMembers(host).catch(() => []),
    own.alarms().catch(() => []),
  ])
  return { ...probe, peerUrls: flags['initial-advertise-peer-urls']?.split(',') ?? [], status, members, alarms }
}
