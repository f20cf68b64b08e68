import type { Action } from '#controller/run/executor/action.ts'
import { unique } from '#lib/data.ts'
import { badArguments, refuse } from '#lib/errors.ts'
import { byteSize, count, listSome } from '#lib/words.ts'
import type { MemberSpace } from '../etcd-space/spec.ts'
import { NEARLY_FULL } from '../nearly-full.ts'
import type * as specs from './spec.ts'

type Member = MemberSpace & { host: string }

const MIB = 2 ** 20
/** etcd takes this much at once for a new file of its log. */
const SPARE_FOR_ETCD = 64 * MIB
/** What `etcd_backup` wants to be left. */
const SPARE_FOR_COPY = 256 * MIB
/** A database in use always has some free pages. */
const [WORTH_BYTES, WORTH_SHARE] = [16 * MIB, 0.1]

export const planEtcdCompaction: Action<typeof specs.planEtcdCompaction> = (args) => {
  const { hosts, spaces, quota, again, allow_downtime } = args
  const unread = hosts.filter((_, index) => spaces[index]?.skipped)
  if (unread.length > 0)
    refuse(
      `No etcd member could be asked on ${listSome(unread)}`,
      'It needs running hosts, so leave out nodemend_root.',
    )
  if (hosts.length === 0 || hosts.length !== spaces.length || !spaces.every((space) => 'size_in_use' in space))
    throw badArguments('`spaces` must hold what etcd_space gave on each of `hosts`.', 'Register that on each host.')
  const members = hosts.map((host, index) => ({ ...(spaces[index] as MemberSpace), host }))
  requireOneWholeCluster(members)
  const alarms = members.flatMap((member) => member.alarms)
  if (alarms.includes('CORRUPT')) {
    refuse(
      "etcd has raised the alarm CORRUPT, and compacting would destroy the history that shows which member's data differs",
      'Repair that first. `nodemend doctor` prints the command.',
    )
  }
  const limit = quota ?? Math.min(...members.map((member) => member.quota ?? Infinity))
  const gains = ({ size, size_in_use }: Member) => size - size_in_use >= Math.max(WORTH_BYTES, WORTH_SHARE * size)
  const due =
    again || alarms.includes('NOSPACE') || members.some((each) => gains(each) || each.size >= NEARLY_FULL * limit)
  const result = { due, copy_on: null, quota: Number.isFinite(limit) ? limit : null }
  const sizes = members.map(describe).join('\n')
  if (!due)
    return { result, message: `${sizes}\nCompacting would gain little. \`-e again=true\` does it all the same.` }

  members.forEach(requireRoom)
  if (members.length < 3 && !allow_downtime) {
    refuse(
      `etcd has ${count(members.length, 'member')}, so the API is down while one is defragmented`,
      'Accept that with `-e allow_downtime=true`.',
    )
  }
  const keeper = members
    .toSorted((a, b) => Number(a.leader) - Number(b.leader))
    .find(({ size, free_for_copy }) => free_for_copy >= size + SPARE_FOR_COPY)
  const warnings = keeper ? [] : ["No member's host has room for a copy of etcd's data, so none is made first."]
  return { result: { ...result, copy_on: keeper?.host ?? null }, message: sizes, warnings }
}

function requireOneWholeCluster(members: Member[]): void {
  if (unique(members.map(({ cluster }) => cluster)).length > 1) {
    refuse(
      `These hosts are in separate etcd clusters: ${members.map(({ host, cluster }) => `${host} in ${cluster}`).join(', ')}`,
      'If that is meant, choose the hosts of one cluster with --limit. Otherwise run `nodemend doctor`.',
    )
  }
  const absent = members[0]!.members.filter((name) => !members.some((member) => member.name === name))
  if (absent.length > 0) {
    refuse(
      `Every etcd member must be defragmented, but none of these hosts runs ${listSome(absent)}`,
      'Add the host of each member to the inventory and to --limit.',
    )
  }
}

function requireRoom({ host, data_dir, free, size_in_use }: Member): void {
  const needed = size_in_use + SPARE_FOR_ETCD
  if (free >= needed) return
  refuse(
    `Defragmenting writes a second copy of the database, which needs ${byteSize(needed)} in ${data_dir} on ${host}, where ${byteSize(free)} are free`,
    'Free some space on that disk, and run again.',
  )
}

function describe({ name, leader, size, size_in_use, quota }: Member): string {
  const limit = quota ? `a quota of ${byteSize(quota)}` : 'no quota'
  return `${name}${leader ? ', the leader,' : ''} has ${byteSize(size)} with ${byteSize(size_in_use)} in use, and ${limit}.`
}
