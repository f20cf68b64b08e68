import type { Action, ActionContext } from '#controller/run/executor/action.ts'
import { refuse } from '#lib/errors.ts'
import { inHex, memberName } from '#protocol/etcd-members.ts'
import { pause } from '../../../builtin/keep-trying.ts'
import {
  ADDONS_RESTART,
  hostsWhere,
  membersOf,
  requireGone,
  rolesOf,
  settingsByHost,
  silentWarnings,
  surveyHosts,
} from '../survey.ts'
import { assess, requireCopies, type Assessment } from './assess.ts'
import type * as specs from './spec.ts'

/** kubelet may take 20 s to notice a pod, and a large database takes minutes to load. */
const SECONDS = { toStayUp: 40, forQuorum: 180 }
const UNSEEN = 'Those steps need the quorum, so the plan does not show them. They cannot be rolled back.'

export const assessEtcd: Action<typeof specs.assessEtcd> = async (args, context) => {
  const isAwaited = args.started.length > 0 && !context.check
  const crashing = [...args.crashing, ...(isAwaited ? await awaitQuorum(args.started, context) : [])]
  const survey = await surveyHosts(context, 'all', args.hosts)
  const found = assess(survey, args.lost_members, crashing)
  const { state, freshest, sound, rejoin, gone, remove, warnings } = found
  if (isAwaited && state === 'revivable') {
    refuse(
      `The members on ${hostsOf(sound).join(', ')} run and have sound data, but form no quorum, and a new cluster would not cure that`,
      'Run `nodemend doctor`, which finds expired certificates and changed addresses. Check port 2380 between them too.',
    )
  }
  // Later the copies have been made, and have taken their room.
  if (state === 'lost' && (isAwaited || !args.hosts)) requireCopies(membersOf(survey))
  await requireGone(
    context,
    freshest.host,
    gone.flatMap(({ peerUrls }) => peerUrls),
  )
  const result = {
    ...rolesOf(survey),
    state,
    freshest: freshest.host,
    sound: hostsOf(sound),
    crashing,
    without_quorum: hostsOf(sound.filter(({ hasQuorum }) => !hasQuorum)),
    with_data: hostsOf(membersOf(survey).filter(({ hasFolder }) => hasFolder)),
    rejoin: hostsOf(rejoin),
    settings: settingsByHost(rejoin),
    remove: remove.map(({ id }) => inHex(id)),
    forced: hostsWhere(survey, ({ note }) => note.forced).length > 0,
  }
  if (args.hosts) return { result, message: state === 'lost' ? describeFreshest(found) : undefined }
  return { result, message: describe(found), warnings: [...warnings, ...silentWarnings(survey)] }
}

/** Gives the hosts whose members keep ending. */
async function awaitQuorum(hosts: string[], context: ActionContext): Promise<string[]> {
  const deadline = Date.now() + SECONDS.forQuorum * 1000
  const seen = new Map(hosts.map((host) => [host, { pid: undefined as number | undefined, upAt: Date.now() }]))
  for (;;) {
    const members = membersOf(await surveyHosts(context, 'none', hosts))
    for (const { host, pid } of members) {
      const last = seen.get(host)!
      seen.set(host, { pid, upAt: pid && pid === last.pid ? Date.now() : last.upAt })
    }
    const crashing = hosts.filter((host) => Date.now() - seen.get(host)!.upAt > SECONDS.toStayUp * 1000)
    const late = members.filter(({ host, hasQuorum }) => !hasQuorum && !crashing.includes(host))
    const isHopeless =
      crashing.length > 0 && late.length === members.length - crashing.length && late.length <= hosts.length / 2
    if (late.length === 0 || isHopeless || Date.now() >= deadline) return crashing
    context.progress(`waiting for a quorum on ${hostsOf(late).join(', ')}`, deadline)
    await pause(2, context)
  }
}

function describe(found: Assessment): string {
  const { state, sound, rejoin, gone } = found
  const hosts = hostsOf(sound).join(', ')
  const verdicts = {
    quorum: ['etcd has a quorum.'],
    revivable: [
      `The members on ${hosts} have sound data and are enough for a quorum, so starting them loses nothing.`,
      'If they keep ending, a new cluster is forced on the freshest that stays up.',
    ],
    lost: [
      `Too few members are left for a quorum. Every member's data is copied, and a new cluster is forced on the freshest.`,
      describeFreshest(found),
      ADDONS_RESTART,
    ],
  }
  return [
    ...verdicts[state],
    ...rejoin.map(({ host, reason }) => `The member on ${host} is added afresh, since ${reason}.`),
    ...gone.map((listed) => `The member ${memberName(listed)} is removed, since it is named as lost.`),
    ...(state !== 'quorum' && rejoin.length + gone.length > 0 ? [UNSEEN] : []),
  ].join('\n')
}

function describeFreshest({ sound, freshest }: Assessment): string {
  const others = sound
    .filter((member) => member !== freshest)
    .map(({ host, data }) => ` ${host} has ${data!.appliedIndex}.`)
  return `The freshest is on ${freshest.host}, with the applied index ${freshest.data!.appliedIndex}.${others.join('')}`
}

function hostsOf(members: { host: string }[]): string[] {
  return members.map(({ host }) => host)
}
