// The commands that bring etcd back. Of those that would work, each gives the one that loses the least.
import type { ClusterFacts, Draft, NodeFacts } from '#controller/doctor/check.ts'
import { count, listSome } from '#lib/words.ts'
import { etcdStateAt, faultOf, type EtcdState } from './state.ts'

export type Remedy = Pick<Draft, 'repair' | 'asGiven' | 'advice'>

/** Each may drop data, so the operator decides. */
export const ETCD_REPAIRS = {
  'replace-etcd-member': 'manual',
  'recover-etcd-quorum': 'manual',
  'restore-etcd': 'manual',
} as const

const HOUR_MS = 3_600_000
const SEE_ALL: Remedy = {
  advice: 'The right repair depends on the other members. Run doctor without --limit, and it prints the command.',
}

export function replaceMember(host: string): Remedy {
  return { repair: { playbook: 'replace-etcd-member', hosts: [host] }, asGiven: true }
}

export function removeMember(hexId: string): Remedy {
  return { repair: { playbook: 'replace-etcd-member', vars: { remove_members: hexId } }, asGiven: true }
}

/** For a member whose own data is of no more use. */
export function withoutDataOf(node: NodeFacts, facts: ClusterFacts): Remedy {
  const state = etcdStateAt(node, facts)
  if (!state.hasQuorum || state.isLone) return afterLostQuorum(node, facts)
  return {
    ...replaceMember(node.host),
    advice: 'The other members have a quorum and all the data, so nothing is lost.',
  }
}

export function afterLostQuorum(node: NodeFacts, facts: ClusterFacts): Remedy {
  const state = etcdStateAt(node, facts)
  const { hosts, intact, hasQuorum, hasMajorityUp, silentHosts } = state
  if (hasQuorum || hasMajorityUp) {
    return {
      advice:
        'Enough members run, so they do not all hear each other. Look at the network and the firewalls between their peer URLs, and at their logs. Remove or reset none.',
    }
  }
  if (facts.isLimited) return SEE_ALL
  if (hosts.length === 0)
    return {
      advice: "Bring back more than half of the members, or add etcd's hosts to the inventory and run doctor again.",
    }
  if (intact.length === 0) return restore(state, facts)
  const vars = silentHosts.length > 0 ? { lost_members: silentHosts.join(',') } : undefined
  const gone =
    vars &&
    `Bring back ${listSome(silentHosts)} if you can. Name a host as lost only if its etcd will never start again. `
  return {
    repair: { playbook: 'recover-etcd-quorum', vars },
    asGiven: true,
    advice: `${gone ?? ''}The command first tries to start the members again, which loses nothing. Until it has run, remove or reset none.`,
  }
}

export function restore({ hosts, isLone }: EtcdState, facts: ClusterFacts): Remedy {
  if (facts.isLimited) return SEE_ALL
  const unseen = listSome(facts.lost.map(({ host }) => host))
  const opening = `No examined member has data that etcd can go on with. If ${unseen ? `${unseen} or ` : ''}a host outside the inventory has a member, bring that back first, which loses less.`
  const from = (vars: Record<string, string>, advice: string): Remedy => ({
    repair: { playbook: 'restore-etcd', vars },
    asGiven: true,
    advice: `${opening} ${advice}`,
  })
  // etcd opens its database before it reads its log.
  const databases = hosts.filter((each) => faultOf(each, facts) === 'log').map(databaseOf)
  if (isLone && databases[0])
    return from(
      { backup: databases[0] },
      "The command restores from the member's own database, and loses only the last writes.",
    )

  const ownData = databases[0] ? ` A member's own database may be newer: \`-e backup=${databases[0]}\`.` : ''
  const ids = facts.nodes.flatMap(({ clusterId }) => clusterId ?? [])
  const newest = facts.backups().find(({ cluster }) => ids.includes(cluster))
  if (!newest) {
    return {
      advice: `${opening} \`nodemend backups\` lists no backup of this cluster. Run restore-etcd with \`-e backup=FILE\` for a backup or snapshot that you keep elsewhere, or with \`-e backup=HOST:PATH\` for a copy that an earlier repair left in /var/lib/nodemend/etcd.${ownData}`,
    }
  }
  // The clock of the controller as the hosts answered, since a bundle is judged later.
  const now = facts.hosts[0]!.now - facts.hosts[0]!.clockAhead
  const key = newest.encrypted ? ' It is encrypted, so replace FILE with the file that holds its age key.' : ''
  return from(
    { backup: newest.path, ...(newest.encrypted && { backup_identity: 'FILE' }) },
    `The newest backup is ${age(now - newest.created)} old, and all changes since then are lost.${key}${ownData}`,
  )
}

function databaseOf({ host, etcd }: NodeFacts): string {
  // The host has named the folder, and a variable would be read as a template.
  if (/[{}]/.test(etcd!.dataDir)) throw new Error(`${JSON.stringify(etcd!.dataDir)} is not a plain path`)
  return `${host}:${etcd!.dataDir}/member/snap/db`
}

function age(milliseconds: number): string {
  const hours = Math.floor(milliseconds / HOUR_MS)
  if (hours >= 48) return count(Math.floor(hours / 24), 'day')
  return hours > 0 ? count(hours, 'hour') : count(Math.max(Math.floor(milliseconds / 60_000), 0), 'minute')
}
