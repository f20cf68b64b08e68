// Which members of etcd are fit to be backed up.
import type { Host } from '#agent/api/host.ts'
import { apiServersEtcd } from '#agent/kubeadm/etcd-access.ts'
import { holdsCluster } from '#agent/kubeadm/etcd-keys.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { refuse } from '#lib/errors.ts'

const HINT = 'Run `nodemend doctor` to see the state of each member.'

/** Undefined stands for the host's own member. */
export function memberUrls(host: Host): (string | undefined)[] {
  return findEtcd(host) ? [undefined] : (apiServersEtcd(host.files)?.urls ?? [])
}

/** Refuses a member whose backups must not push out the good ones. */
export async function readFitMember(host: Host, url: string | undefined) {
  const etcd = host.etcd()
  const status = await etcd.status(url)
  const members = await etcd.members(url)
  const who = url ? `the etcd member at ${url}` : 'its etcd member'
  if (members.find(({ id }) => id === status.memberId)?.learner !== false) refuse(`${who} is not a voter`, HINT)
  if (!(await holdsCluster(host, url)))
    refuse(`${who} lacks the ConfigMaps kubeadm-config and cluster-info, so it has lost the cluster's data`, HINT)
  // Reading the alarms needs a quorum, and a backup does not.
  const alarms = status.leader ? await etcd.alarms().catch(() => []) : []
  if (alarms.some(({ memberId, alarm }) => memberId === status.memberId && alarm === 'CORRUPT'))
    refuse(`${who} has the alarm CORRUPT`, HINT)
  return { status, members }
}
