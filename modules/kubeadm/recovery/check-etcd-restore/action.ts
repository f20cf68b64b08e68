import { badBackup } from '#controller/backups/damage.ts'
import { hostIn, overlap } from '#controller/run/aliases.ts'
import type { Action } from '#controller/run/executor/action.ts'
import { unique } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import { Bolt, DamagedData } from '#lib/etcd/bolt.ts'
import { readSnapshotFacts, type SnapshotFacts } from '#lib/etcd/snapshot-facts.ts'
import { memberName } from '#protocol/etcd-members.ts'
import type { ArgsOf } from '#protocol/spec.ts'
import type { RestorePlan } from '../arguments.ts'
import { describePlace, locate, openSource, type Source } from '../backup-source.ts'
import {
  ADDONS_RESTART,
  byFreshness,
  hostsWhere,
  isNamed,
  lookAt,
  membersOf,
  missingFrom,
  refuseUnnamed,
  requireGone,
  requireMovable,
  rolesOf,
  silentWarnings,
  surveyHosts,
  type MemberOn,
  type Survey,
} from '../survey.ts'
import { requireVersion } from '../versions.ts'
import { countLosses, describeBackup, describeLosses } from './losses.ts'
import { chooseRebuildHost } from './rebuild.ts'
import * as specs from './spec.ts'

type Args = ArgsOf<typeof specs.checkEtcdRestore>

/** More than any client can have seen: a thousand writes a second for eleven days. */
const BUMP = 1_000_000_000

export const checkEtcdRestore: Action<typeof specs.checkEtcdRestore> = async (args, context) => {
  const survey = await surveyHosts(context, 'state')
  const place = await locate(args.backup, args.backup_dir, survey, context)
  const name = describePlace(place)
  context.progress(`verifying ${name}`)
  const source = await openSource(place, args.identity, context)
  const { index, snapshot } = source
  const facts = await readFacts(name, source)
  requireSameCluster(name, index ? [index.cluster] : facts.clusters, survey, args)

  const rebuild = chooseRebuildHost(survey, index, args.rebuild_host)
  const members = rebuild ? [] : membersOf(survey)
  const moved = rebuild
    ? !overlap(survey.hosts[rebuild]!.addresses, [index!.address ?? ''])
    : hostsWhere(survey, ({ note }) => note.rebuild?.moved).length > 0
  const witness = byFreshness(members).find(({ data }) => data?.members.length && !data.isEmpty)
  const inIndex = index?.members.map((member) => ({ ...member, id: '0', learner: false }))
  const missing = missingFrom(witness?.data!.members ?? inIndex ?? facts.members, members, !witness?.answers)
  const rebuilt = missing.filter(
    (each) => rebuild && isNamed(each, [index!.node, index!.address ?? index!.node], survey),
  )
  const gone = missing.filter((each) => !rebuilt.includes(each))
  const unnamed = gone.filter((each) => !isNamed(each, args.lost_members, survey))
  if (unnamed.length > 0) refuseUnnamed(unnamed, survey, args.lost_members)
  const peerUrls = [...gone, ...(moved ? rebuilt : [])].flatMap((each) => each.peerUrls)
  await requireGone(context, rebuild ?? members[0]!.host, peerUrls)

  const roles = rolesOf(survey)
  if (rebuild) {
    requireVersion(index!.etcdVersion)
    for (const hosts of Object.values(roles)) if (!hosts.includes(rebuild)) hosts.push(rebuild)
  }
  requireMovable(members)
  if (!moved) requireAddresses(members, survey)
  const others = roles.control_planes.filter((host) => host !== rebuild)
  const needs = { size: snapshot.size, version: facts.version, samples: facts.samples }
  const replies = await Promise.all(others.map((host) => lookAt(context, host, specs.checkRestoreOnHost, needs)))
  const warnings = replies.flatMap((reply, at) => reply.warnings.map((warning) => `${others[at]}: ${warning}`))

  const seen = Object.values(survey.hosts).flatMap(({ member, note }) => [member?.data?.revision, note.revision])
  const revision = Math.max(facts.revision, ...seen.map((each) => each ?? 0)) + BUMP
  const plan: RestorePlan = {
    source: { ...place, sha256: snapshot.sha256 },
    members: roles.members,
    revision,
    rebuild,
    moved,
  }
  const taken = index ? Date.parse(index.created) : facts.taken
  const lost = await countLosses(facts, members, context)
  const lines = [
    describeBackup(name, taken, facts.revision),
    ...describeLosses(lost),
    ...(rebuild
      ? [`${rebuild} becomes the control plane ${index!.node}, at ${moved ? 'a new' : 'its old'} address.`]
      : []),
    ...gone.map((each) => `The member ${memberName(each)} is left out, since it is named as lost.`),
    ADDONS_RESTART,
  ]
  return {
    result: { ...roles, ...plan, taken: taken && new Date(taken).toISOString(), lost },
    message: lines.join('\n'),
    warnings: [...warnings, ...silentWarnings(survey), ...otherEtcdWarnings(survey)],
  }
}

async function readFacts(name: string, { snapshot }: Source): Promise<SnapshotFacts> {
  try {
    return await readSnapshotFacts(new Bolt(snapshot))
  } catch (error) {
    throw error instanceof DamagedData ? badBackup(name, `holds a damaged database: ${error.message}`) : error
  }
}

function requireSameCluster(name: string, ofBackup: string[], survey: Survey, args: Args): void {
  const own = unique(Object.values(survey.hosts).flatMap(({ clusters, isFresh }) => (isFresh ? [] : clusters)))
  if (ofBackup.length === 0 && !args.allow_unknown_cluster) {
    refuse(
      `${name} does not show which cluster it is of: its ConfigMap cluster-info is missing or encrypted`,
      "If you are sure that it is this cluster's, add `-e allow_unknown_cluster=true`.",
    )
  }
  if (ofBackup.length === 0 || own.length === 0 || ofBackup.some((id) => own.includes(id))) return
  refuse(
    `${name} is a backup of another cluster: its CA is ${ofBackup[0]}, and that of these hosts is ${own[0]}`,
    'Check the inventory. `nodemend backups` shows the cluster of each backup.',
  )
}

/** The restored members would never meet. */
function requireAddresses(members: MemberOn[], { hosts }: Survey): void {
  for (const { host, peerUrls, answers } of members) {
    const [address = ''] = peerUrls.map(hostIn)
    const isLost =
      /^[\d.]+$|:/.test(address) && !address.startsWith('127.') && !overlap([address], hosts[host]!.addresses)
    if (isLost && !answers)
      refuse(`${host} no longer holds ${address}, its member's address`, 'Run change-node-ip first.')
  }
}

function otherEtcdWarnings({ hosts }: Survey): string[] {
  const urls = unique(Object.values(hosts).flatMap(({ otherEtcds }) => otherEtcds))
  return urls.length > 0
    ? [`The etcd at ${urls.join(', ')}, which --etcd-servers-overrides names, stays as it is.`]
    : []
}
