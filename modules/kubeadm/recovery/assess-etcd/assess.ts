// Decides from a survey whether etcd has a quorum, can get one back, or needs a new cluster.
import { refuse } from '#lib/errors.ts'
import type { StoredMember } from '#lib/etcd/database.ts'
import { memberName, voters } from '#protocol/etcd-members.ts'
import {
  byFreshness,
  isNamed,
  membersOf,
  missingFrom,
  ownerOf,
  refuseUnnamed,
  requireMovable,
  type MemberOn,
  type Survey,
} from '../survey.ts'

export interface Assessment {
  state: 'quorum' | 'revivable' | 'lost'
  freshest: MemberOn
  sound: MemberOn[]
  rejoin: (MemberOn & { reason: string })[]
  /** Those that are named as lost. */
  gone: StoredMember[]
  remove: StoredMember[]
  warnings: string[]
}

export function assess(survey: Survey, lost: string[], crashing: string[] = []): Assessment {
  const members = membersOf(survey)
  if (members.length === 0)
    refuse('No host that answers has an etcd member', 'To rebuild a lost control plane, run restore-etcd.')
  const faultOf = (member: MemberOn) => (crashing.includes(member.host) ? 'it keeps ending' : ownFault(member))
  const freshest = freshestVoter(members, faultOf)
  const listed = freshest.data!.members
  const isListed = ({ data }: MemberOn) => voters(listed).some(({ id }) => id === data?.id)
  const sound = members.filter((member) => !faultOf(member) && isListed(member))
  const state = freshest.hasQuorum ? 'quorum' : sound.length > voters(listed).length / 2 ? 'revivable' : 'lost'

  const missing = missingFrom(listed, members, !freshest.answers)
  const gone = missing.filter((each) => isNamed(each, lost, survey))
  const unnamed = missing.filter((each) => !gone.includes(each))
  if (state === 'lost' && unnamed.length > 0) refuseUnnamed(unnamed, survey, lost)
  const unsound = members
    .filter((member) => !sound.includes(member))
    .map((member) => ({ ...member, reason: faultOf(member) ?? 'it is no longer a voter of the cluster' }))
  // etcd adds no member while one is out of reach.
  const rejoin = unnamed.length > 0 ? [] : unsound
  requireMovable(state === 'lost' ? members.filter((member) => member !== freshest) : rejoin)
  const leaves = (each: StoredMember) => gone.includes(each) || rejoin.some((member) => ownerOf(each, [member]))
  const warnings = [
    ...unnamed.map(
      (each) =>
        `${memberName(each)} is out of reach, so no member is replaced. If it is gone for good, name it in lost_members.`,
    ),
    ...members
      .filter(({ host, name }) => lost.includes(host) || lost.includes(name))
      .map(({ host }) => `${host} is named as lost, but answers. It is treated like the others.`),
    ...(state === 'lost' ? unsound.flatMap((member) => aheadWarning(member, freshest)) : []),
  ]
  return { state, freshest, sound, rejoin, gone, remove: listed.filter(leaves), warnings }
}

export function ownFault({ fault, data }: MemberOn): string | undefined {
  if (fault) return `its ${fault}`
  return data?.isEmpty ? 'it has founded an empty cluster' : undefined
}

export function freshestVoter(members: MemberOn[], faultOf = ownFault): MemberOn {
  const isVoter = ({ data }: MemberOn) => voters(data?.members ?? []).some(({ id }) => id === data?.id)
  const [freshest, ...others] = byFreshness(members.filter((member) => !faultOf(member) && isVoter(member)))
  if (!freshest) return refuseWithoutData(members, faultOf)
  const rival = others.find(
    ({ hasQuorum, data }) => hasQuorum && !freshest.data!.members.some(({ id }) => id === data!.id),
  )
  if (!rival) return freshest
  refuse(
    `${freshest.host} and ${rival.host} belong to separate etcd clusters, at revisions ${freshest.data!.revision} and ${rival.data!.revision}`,
    'Decide whose data counts, and run replace-etcd-member with --limit for the other hosts.',
  )
}

function refuseWithoutData(members: MemberOn[], faultOf: typeof ownFault): never {
  const [readable] = byFreshness(members.filter(({ data }) => data && !data.isEmpty))
  const own =
    readable &&
    `The database on ${readable.host} can still be read, and \`-e backup=${databaseOf(readable)}\` loses less.`
  const each = members.map((member) => `${member.host}: ${faultOf(member) ?? 'it is only a learner'}`)
  refuse(
    ['No voter of etcd has sound data.', ...each].join('\n'),
    ['Run restore-etcd with `-e backup=last`.', own].filter(Boolean).join(' '),
  )
}

export function requireCopies(members: MemberOn[]): void {
  const cramped = members.find(({ obstacles }) => obstacles.copy)
  if (cramped) refuse(`On ${cramped.host}, ${cramped.obstacles.copy}`, 'Free some space there and run again.')
}

function aheadWarning(member: MemberOn, freshest: MemberOn): string[] {
  const lead = member.data && !member.data.isEmpty ? member.data.revision - freshest.data!.revision : 0
  if (lead <= 0) return []
  return [
    `The database on ${member.host} is ${lead} revisions ahead of ${freshest.host}'s, but that member cannot start. To keep those writes, run restore-etcd with \`-e backup=${databaseOf(member)}\` instead.`,
  ]
}

function databaseOf({ host, dataDir }: MemberOn): string {
  return `${host}:${dataDir}/member/snap/db`
}
