// Asks the hosts what they have of etcd, and works out whose each listed member is.
import { aliasesOf, hostIn, overlap } from '#controller/run/aliases.ts'
import type { ActionContext } from '#controller/run/executor/action.ts'
import { unique } from '#lib/data.ts'
import { NodemendError, refuse } from '#lib/errors.ts'
import type { StoredMember } from '#lib/etcd/database.ts'
import { inParallel } from '#lib/parallel.ts'
import { unlessAborted } from '#lib/stopping.ts'
import { listSome } from '#lib/words.ts'
import { inHex, memberName } from '#protocol/etcd-members.ts'
import type { PlannerArgs, StepSpec } from '#protocol/spec.ts'
import type { EtcdHost, HostMember } from './model.ts'
import { dialEtcdPeers, readEtcdHost, type Depth } from './read-etcd-host/spec.ts'

export const ADDONS_RESTART = 'At the end, the pods of kube-proxy, the CNI and CoreDNS are recreated.'

export interface Survey {
  /** By their inventory names, in the inventory's order. */
  hosts: Record<string, EtcdHost>
  /** Why each of the others gave no answer. */
  silent: Record<string, string>
  aliases: Record<string, string[]>
}

export type MemberOn = HostMember & { host: string }

/** A failure names the host, since the task is reported on another. */
export async function lookAt<S extends StepSpec>(context: ActionContext, host: string, spec: S, args: PlannerArgs<S>) {
  try {
    return await unlessAborted(context.signal, () => context.clientFor(host).look(spec, args))
  } catch (error) {
    if (!(error instanceof NodemendError) || context.signal.aborted) throw error
    throw new NodemendError(error.code, `${host}: ${error.message}`, error)
  }
}

/** A broken worker must not stop a recovery. A member that gives no answer is missed when etcd's list is read. */
export async function surveyHosts(context: ActionContext, depth: Depth, names = context.inventory.hostNames) {
  const [found, silent] = [new Map<string, EtcdHost>(), new Map<string, string>()]
  await inParallel(names, context.run.settings.forks, async (name) => {
    try {
      found.set(name, (await lookAt(context, name, readEtcdHost, { depth })).result.host)
    } catch (error) {
      if (!(error instanceof NodemendError) || error.code === 'bug' || context.signal.aborted) throw error
      silent.set(name, error.message)
    }
  })
  const survey: Survey = {
    hosts: Object.fromEntries(names.flatMap((name) => (found.has(name) ? [[name, found.get(name)!]] : []))),
    silent: Object.fromEntries(silent),
    aliases: Object.fromEntries(context.inventory.hostNames.map((name) => [name, aliasesOf(context.run, name)])),
  }
  requireOneCluster(survey)
  return survey
}

function requireOneCluster(survey: Survey): void {
  const [first, ...others] = hostsWhere(survey, ({ clusters, isFresh }) => clusters.length > 0 && !isFresh)
  const trustsSame = (name: string) =>
    survey.hosts[name]!.clusters.some((id) => survey.hosts[first!]!.clusters.includes(id))
  const strangers = others.filter((name) => !trustsSame(name))
  if (strangers.length === 0) return
  refuse(`${first} trusts another CA than ${listSome(strangers)}`, 'Use an inventory that lists one cluster.')
}

export function hostsWhere({ hosts }: Survey, test: (host: EtcdHost) => unknown): string[] {
  return Object.keys(hosts).filter((name) => test(hosts[name]!))
}

/** Without those of a cluster that only keeps some resources, such as events. */
export function membersOf({ hosts }: Survey): MemberOn[] {
  const others = Object.values(hosts).flatMap(({ otherEtcds }) => otherEtcds)
  return Object.entries(hosts).flatMap(([host, { member }]) =>
    member && !member.clientUrls.some((url) => others.includes(url)) ? { ...member, host } : [],
  )
}

/** The hosts that a repair works on, as the playbooks get them. */
export function rolesOf(survey: Survey): { members: string[]; control_planes: string[]; nodes: string[] } {
  const members = membersOf(survey).map(({ host }) => host)
  return {
    members,
    control_planes: unique([...members, ...hostsWhere(survey, ({ hasApiServer }) => hasApiServer)]),
    nodes: hostsWhere(survey, ({ hasKubelet }) => hasKubelet),
  }
}

export function settingsByHost(members: MemberOn[]): Record<string, { name: string; peer_urls: string[] }> {
  return Object.fromEntries(members.map(({ host, name, peerUrls }) => [host, { name, peer_urls: peerUrls }]))
}

/** The freshest first. Within a cluster the revision grows with the applied index, and only it goes on across a restore. */
export function byFreshness(members: MemberOn[]): MemberOn[] {
  const rank = ({ hasQuorum, data }: MemberOn) => [
    Number(hasQuorum),
    data?.revision ?? 0,
    data?.appliedIndex ?? 0,
    ...(data?.logEnd ?? [0, 0]),
  ]
  return members.toSorted(
    (a, b) =>
      rank(b)
        .map((value, at) => value - rank(a)[at]!)
        .find(Boolean) ?? 0,
  )
}

export function ownerOf(listed: StoredMember, members: MemberOn[]): MemberOn | undefined {
  const tests: ((member: MemberOn) => boolean)[] = [
    ({ peerUrls }) => peerUrls.some((url) => listed.peerUrls.includes(url)),
    ({ data }) => data?.id === listed.id,
    ({ name }) => name === listed.name,
  ]
  return tests.map((test) => members.find(test)).find(Boolean)
}

/**
 * The listed members that no host speaks for. In its database, etcd 3.5 may keep the URL that a member had when it was
 * added, and no name. Such a list lacks nobody while there are as many hosts that it does not seem to name.
 */
export function missingFrom(listed: StoredMember[], members: MemberOn[], isFromDatabase: boolean): StoredMember[] {
  const missing = listed.filter((each) => !ownerOf(each, members))
  const unlisted = members.filter((member) => !listed.some((each) => ownerOf(each, members) === member))
  return isFromDatabase && missing.every(({ name }) => !name) && unlisted.length >= missing.length ? [] : missing
}

/** An operator may give the member's name, its id, its address, or its host's name in the inventory. */
export function isNamed(listed: StoredMember, names: string[], { aliases }: Survey): boolean {
  const own = [listed.name, ...listed.peerUrls.map(hostIn)].filter(Boolean)
  return names.some(
    (name) => name === inHex(listed.id) || overlap(Object.hasOwn(aliases, name) ? aliases[name]! : [name], own),
  )
}

/** Of listed members that no host speaks for. */
export function refuseUnnamed(missing: StoredMember[], survey: Survey, named: string[]): never {
  const described = missing.map((listed) => {
    const host = Object.keys(survey.aliases).find((name) => isNamed(listed, [name], survey))
    const why = host
      ? (survey.silent[host] ?? `${host} answers, but has no settings for etcd`)
      : 'no host of the inventory has its address'
    return {
      name: host ?? (listed.name || inHex(listed.id)),
      line: `The etcd member ${memberName(listed)} is out of reach: ${why}`,
    }
  })
  const [each, all] = [described.map(({ line }) => line), [...named, ...described.map(({ name }) => name)]]
  refuse(
    each.join('\n'),
    `Bring it back if you can. If it is gone for good, make sure that it cannot start again, and add \`-e lost_members=${all.join()}\`.`,
  )
}

/** A host that SSH does not reach may still run its member, and two clusters would be worse than none. */
export async function requireGone(context: ActionContext, from: string, urls: string[]): Promise<void> {
  if (urls.length === 0) return
  const { answering } = (await lookAt(context, from, dialEtcdPeers, { urls })).result
  if (answering.length === 0) return
  refuse(
    `A member that is taken for gone still answers at ${answering.join(', ')}`,
    'Switch that host off, or put it in the inventory so that nodemend can reach it.',
  )
}

export function requireMovable(members: MemberOn[]): void {
  const stuck = members.find(({ obstacles }) => obstacles.move)
  if (!stuck) return
  refuse(
    `The data of the etcd member on ${stuck.host} cannot be set aside: ${stuck.obstacles.move}`,
    "Keep all of its data in a plain folder `member` below --data-dir, or use etcd's own tools for this.",
  )
}

export function silentWarnings({ silent }: Survey): string[] {
  const names = Object.keys(silent)
  if (names.length === 0) return []
  const left = `These hosts cannot be asked, and are left out: ${listSome(names)}. Restart kubelet on any that comes back.`
  return [[left, ...Object.values(silent).slice(0, 3)].join('\n')]
}
