import type { EtcdMember } from '#agent/api/etcd.ts'
import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { groupBy } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import { inHex, voters } from '#protocol/etcd-members.ts'
import type * as specs from './spec.ts'

export const clearEtcdAlarms: Planner<typeof specs.clearEtcdAlarms> = async ({ leaving, preflight }, host) => {
  const [alarms, members] = await Promise.all([host.etcd().alarms(), host.etcd().members()])
  const staying = members.filter(({ id }) => !leaving.includes(inHex(id)))
  const due = alarms.filter(({ alarm, memberId }) => alarm === 'CORRUPT' || !staying.some(({ id }) => id === memberId))
  if (due.some(({ alarm }) => alarm === 'CORRUPT')) await requireSameData(host, voters(staying))
  // etcd 3.4 and 3.5 seldom say whose the alarm is.
  const disarm = ({ alarm, memberId = '0' }: (typeof due)[number]): Change => ({
    kind: 'etcd-disarm',
    id: memberId,
    alarm,
  })
  return { changes: preflight ? [] : due.map(disarm) }
}

/** Nothing is written while CORRUPT is raised, so sound members are at one revision. */
async function requireSameData(host: Host, members: EtcdMember[]): Promise<void> {
  const etcd = host.etcd()
  const hashes = await Promise.all(
    members.map(async ({ name, clientUrls: [url] }) => ({ name, ...(await etcd.hash(0, url)) })),
  )
  const camps = groupBy(hashes, ({ hash }) => String(hash))
  if (camps.length === 1) return
  const each = camps.map((camp) => `${camp.map(({ name }) => name).join(' and ')} ${camp[0]!.hash}`)
  refuse(
    `etcd has raised CORRUPT, and the members that would stay have different hashes: ${each.join(', ')}`,
    'Replace the member that differs from the majority. If no two agree, run restore-etcd.',
  )
}
