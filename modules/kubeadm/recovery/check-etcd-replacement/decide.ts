import { refuse } from '#lib/errors.ts'
import type { StoredMember } from '#lib/etcd/database.ts'
import { memberName, voters } from '#protocol/etcd-members.ts'
import type { ArgsOf } from '#protocol/spec.ts'
import { freshestVoter, ownFault } from '../assess-etcd/assess.ts'
import { isNamed, membersOf, ownerOf, requireMovable, type MemberOn, type Survey } from '../survey.ts'
import type * as specs from './spec.ts'

type Args = ArgsOf<typeof specs.checkEtcdReplacement>

export function decide(survey: Survey, args: Args) {
  const members = membersOf(survey)
  const targets = args.targets.flatMap((host) => targetOn(host, members, survey, args))
  const freshest = memberThatStays(members, targets)
  const listed = freshest.data!.members
  const works = (member: MemberOn | undefined) =>
    Boolean(member?.hasQuorum && !ownFault(member) && voters(listed).some(({ id }) => id === member.data?.id))
  const isDone = (member: MemberOn) =>
    works(member) &&
    !member.isCorrupt &&
    (args.remove_members.length > 0 || survey.hosts[member.host]!.note.replaced === member.data!.id)
  const gone = listed.filter((each) => isNamed(each, args.remove_members, survey))
  const healthy = gone.find((each) => works(ownerOf(each, members)))
  if (healthy) {
    refuse(
      `${memberName(healthy)} is a healthy voter`,
      'remove_members is for dead members and stuck learners. To take a working node out, run reset-and-rejoin with `-e rejoin=false`.',
    )
  }
  const isRemoved = (member: MemberOn) =>
    args.remove_members.includes(member.host) || gone.some((each) => ownerOf(each, [member]))
  const rejoin = targets.filter((member) => (args.again || !isDone(member)) && !isRemoved(member))
  const remove = listed.filter((each) => gone.includes(each) || ownerOf(each, rejoin))
  const staying = listed.filter((each) => !remove.includes(each))
  const ailing = staying.filter((each) => !works(ownerOf(each, members)))
  if (rejoin.length > 0) requireAllWell(ailing)
  requireQuorum(voters(staying).length - voters(ailing).length, voters(listed).length)
  requireMovable(rejoin)
  const unknown = args.remove_members.filter((name) => !listed.some((each) => isNamed(each, [name], survey)))
  const lines = [
    ...rejoin.map((member) => `The member on ${member.host} is added afresh${reasonOf(member)}.`),
    ...targets
      .filter((member) => !rejoin.includes(member) && !isRemoved(member))
      .map(({ host }) => `The member on ${host} is healthy, and stays. \`-e again=true\` replaces it.`),
    ...gone.map((each) => `The ${each.learner ? 'learner' : 'member'} ${memberName(each)} is removed for good.`),
  ]
  const warnings = unknown.map((name) => `etcd has no member ${name}. It has ${listed.map(memberName).join(', ')}.`)
  return { freshest, targets: targets.filter((member) => !isRemoved(member)), rejoin, remove, lines, warnings }
}

/** With `remove_members`, --limit may name the hosts that are gone. */
function targetOn(host: string, members: MemberOn[], survey: Survey, { remove_members }: Args): MemberOn[] {
  const found = members.filter((member) => member.host === host)
  if (found.length > 0 || remove_members.length > 0) return found
  if (Object.hasOwn(survey.silent, host))
    refuse(survey.silent[host]!, `If it is gone for good, add \`-e remove_members=${host}\`.`)
  refuse(`${host} has no settings for an etcd member`, "Leave it out of --limit, or put back etcd's manifest or unit.")
}

function memberThatStays(members: MemberOn[], targets: MemberOn[]): MemberOn {
  const working = members.filter((member) => member.hasQuorum && !ownFault(member))
  const others = working.filter((member) => !targets.includes(member))
  if (working.length > 0) return freshestVoter(others.length > 0 ? others : working)
  refuse('etcd has no quorum, so no member can be replaced or removed', 'Run recover-etcd-quorum.')
}

/** etcd adds no member while one is out of reach, and only one learner. */
function requireAllWell(ailing: StoredMember[]): void {
  if (ailing.length === 0) return
  const names = ailing.map(memberName).join()
  refuse(
    `etcd adds no member until ${names} works as a voter`,
    `Add its host to the inventory and to --limit. If it is gone for good, add \`-e remove_members=${names}\`.`,
  )
}

function requireQuorum(left: number, all: number): void {
  if (left > all / 2) return
  refuse(
    `Only ${left} of etcd's ${all} voters would be left, which is no quorum`,
    all > 2 ? 'Replace one member at a time.' : 'With so few members, use recover-etcd-quorum or restore-etcd.',
  )
}

function reasonOf(member: MemberOn): string {
  const fault = ownFault(member)
  return fault ? `, since ${fault}` : ''
}
