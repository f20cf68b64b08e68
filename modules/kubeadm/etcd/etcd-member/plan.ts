import type { Change, Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { checkMembers, etcdCopyPaths } from '#agent/kubeadm/etcd-members.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { badArguments, refuse } from '#lib/errors.ts'
import { inHex, voters } from '#protocol/etcd-members.ts'
import type * as specs from './spec.ts'
import type { Member } from './spec.ts'

type Args = PlannerArgs<typeof specs.etcdMember>

interface Edit {
  changes: Change[]
  /** The members once the changes are made. */
  after: Member[]
}

export const etcdMember: Planner<typeof specs.etcdMember> = async (args, host) => {
  if (args.state !== 'list' && !args.name && !args.id && !args.peer_urls?.length)
    throw badArguments('etcd_member needs `name`, `id` or `peer_urls`', 'Say which member is meant.')
  const members = args.assumed ?? (await readMembers(host))
  const member = findMember(args, members)
  let edit: Edit = { changes: [], after: members }
  if (args.state === 'present') edit = member ? update(args, member, members) : add(args, members)
  if (args.state === 'absent' && member) edit = await remove(host, member, members)
  const { changes, after } = edit
  return {
    changes: changes.length > 0 ? [...snapshot(host, args), ...changes] : [],
    result: async () => report(args, args.preview || changes.length === 0 ? after : await readMembers(host)),
  }
}

/** A learner fails every health check, and so does a voter while an alarm is raised. Either counts if it knows a leader. */
async function readMembers(host: Host): Promise<Member[]> {
  const follows = (url: string) =>
    host
      .etcd()
      .status(url)
      .then(
        ({ leader }) => Boolean(leader),
        () => false,
      )
  const members = await checkMembers(host)
  const hasAlarms = () =>
    host
      .etcd()
      .alarms()
      .then(
        (alarms) => alarms.length > 0,
        () => false,
      )
  const isAlarmed = members.every(({ health }) => health !== true) && (await hasAlarms())
  return Promise.all(
    members.map(async ({ id, name, peerUrls, clientUrls, learner, health }) => {
      const healthy = (learner || isAlarmed) && clientUrls[0] ? await follows(clientUrls[0]) : health === true
      return { id: inHex(id), name, peer_urls: peerUrls, client_urls: clientUrls, learner, healthy }
    }),
  )
}

/** All that the task says has to fit one member. Only `state: present` may give it other URLs. */
function findMember({ state, id, name, peer_urls: urls = [] }: Args, members: Member[]): Member | undefined {
  const isAt = (member: Member) => member.peer_urls.some((url) => urls.includes(url))
  const found = members.filter((member) => member.id === id || (name && member.name === name) || isAt(member))
  const fits = (member: Member) =>
    (id ?? member.id) === member.id &&
    (!name || !member.name || member.name === name) &&
    (state === 'present' || urls.length === 0 || isAt(member))
  if (found.length <= 1 && found.every(fits)) return found[0]
  const listed = found.map(
    (member) => `${member.name || 'an unstarted member'} (${member.id}) at ${member.peer_urls.join(', ')}`,
  )
  return refuse(`The task does not fit one member: etcd has ${listed.join(' and ')}`, 'Name the member by `id` alone.')
}

function add({ id, name = '', peer_urls, learner = true }: Args, members: Member[]): Edit {
  if (id || !peer_urls?.length)
    throw badArguments(`etcd has no member ${id ?? name}`, 'To add one, give `peer_urls` and no `id`.')
  requireQuorum(members, 'etcd has no quorum')
  const other = members.find((member) => member.learner)
  if (learner && other) refuse(`${label(other)} is a learner, and etcd takes only one`, 'Promote or remove it first.')
  const added = { id: '0', name, peer_urls, client_urls: [], learner, healthy: false }
  if (!learner)
    requireQuorum([...members, added], 'A new voter would cost the quorum until it runs', 'Add it as a learner.')
  return {
    changes: [{ kind: 'etcd-member-add', peerUrls: peer_urls, learner, why: name || undefined }],
    // The rest of a preview takes it for started.
    after: [...members, { ...added, healthy: true }],
  }
}

function update({ peer_urls: urls, learner, timeout }: Args, member: Member, members: Member[]): Edit {
  const [id, why] = [BigInt(`0x${member.id}`).toString(), member.name || undefined]
  const replaced = (changed: Partial<Member>) =>
    members.map((each) => (each === member ? { ...each, ...changed } : each))
  const isMoved = urls?.length && String(urls.toSorted()) !== String(member.peer_urls.toSorted())
  const isPromoted = member.learner && learner === false
  const changes: Change[] = []
  if (isMoved || isPromoted) requireQuorum(members, 'etcd has no quorum')
  if (isMoved) {
    // Its peers lose it until it listens there. A lone voter has none.
    if (voters(members).length > 1)
      requireQuorum(replaced({ healthy: false }), `etcd would have no quorum while ${label(member)} moves`)
    changes.push({ kind: 'etcd-member-update', id, peerUrls: urls, why })
  }
  if (isPromoted) changes.push({ kind: 'etcd-member-promote', id, timeout, why })
  return {
    changes,
    after: replaced({ peer_urls: isMoved ? urls : member.peer_urls, learner: member.learner && !isPromoted }),
  }
}

async function remove(host: Host, member: Member, members: Member[]): Promise<Edit> {
  const after = members.filter((each) => each !== member)
  requireQuorum(members, 'etcd has no quorum')
  requireQuorum(after, `etcd would have no quorum without ${label(member)}`)
  if (inHex((await host.etcd().status()).memberId) === member.id)
    refuse(`${label(member)} is this host's own member`, 'Run the task on another member, with `delegate_to`.')
  const id = BigInt(`0x${member.id}`).toString()
  return { changes: [{ kind: 'etcd-member-remove', id, why: member.name || undefined }], after }
}

function requireQuorum(
  members: Member[],
  problem: string,
  hint = 'Run `nodemend doctor` to see which member is unhealthy.',
) {
  const all = voters(members)
  const healthy = all.filter((member) => member.healthy).length
  if (healthy <= all.length / 2) refuse(`${problem}: ${healthy} of ${all.length} voters would be healthy`, hint)
}

/** Once in a run, before its first change of membership. */
function snapshot(host: Host, { assumed }: Args): Change[] {
  if (!findEtcd(host))
    refuse("This host runs no etcd member, so it cannot copy etcd's data first", 'Run the task on a host that does.')
  const name = `${host.runId}-members`
  const isTaken = assumed ?? host.files.stat(etcdCopyPaths(host, name).snapshot)
  return isTaken ? [] : [{ kind: 'etcd-copy', name, method: 'snapshot' }]
}

function report(args: Args, members: Member[]) {
  const member = findMember(args, members)
  const nameOf = (each: Member) => each.name || (each === member && args.name) || each.id
  const peers = members.flatMap((each) => each.peer_urls.map((url) => `${nameOf(each)}=${url}`))
  return { members, member, initial_cluster: peers.join() }
}

function label({ name, id }: Member): string {
  return name || `member ${id}`
}
