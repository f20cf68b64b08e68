// Whether etcd can do without a host for a while.
import { messageOf, refuse } from '#lib/errors.ts'
import { voters } from '#protocol/etcd-members.ts'
import type { MemberIdentity } from '#protocol/topology.ts'
import type { EtcdMember } from '../api/etcd.ts'
import type { Host } from '../api/host.ts'
import { addressesIn } from '../formats/address-text.ts'
import { ownAddresses } from './api-route.ts'
import { apiServersEtcd } from './etcd-access.ts'
import { checkMembers, describeUnhealthy, type CheckedMember } from './etcd-members.ts'
import { findEtcd } from './local-etcd.ts'

export function readMemberIdentity(host: Host): MemberIdentity {
  const etcd = findEtcd(host)
  return { name: etcd?.flags.name, peerUrls: etcd?.peerUrls ?? [], addresses: ownAddresses(host) }
}

/** The members of the host's etcd, then those of each cluster that its API server keeps some resources in. */
export function checkClusters(host: Host): Promise<CheckedMember[][]> {
  const others = apiServersEtcd(host.files)?.others ?? []
  const viaAny = (urls: string[]) =>
    Promise.any(urls.map((url) => checkMembers(host, url))).catch(({ errors }: AggregateError) => {
      throw errors[0]
    })
  return Promise.all([checkMembers(host), ...others.map(viaAny)])
}

/** As the host's own member sees them, or else those that its API server uses. */
export async function inspectEtcd(host: Host): Promise<{ clusters: CheckedMember[][]; identity: MemberIdentity }> {
  const etcd = host.etcd()
  try {
    const [clusters, own] = await Promise.all([checkClusters(host), findEtcd(host) && etcd.status()])
    return { clusters, identity: { ...readMemberIdentity(host), id: own?.memberId } }
  } catch (error) {
    return refuse(
      `It is not known whether etcd can safely lose this host: ${messageOf(error)}`,
      'Repair etcd first. `nodemend doctor` shows the state of each member.',
    )
  }
}

export function membersOf<T extends EtcdMember>(members: T[], { id, name, peerUrls, addresses }: MemberIdentity): T[] {
  const tests = [
    (member: T) => member.id === id,
    (member: T) => member.name === name,
    (member: T) => member.peerUrls.some((url) => peerUrls.includes(url)),
    (member: T) => addressesIn(member.peerUrls.join(' ')).some((address) => addresses.includes(address)),
  ]
  return tests.map((test) => members.filter(test)).find((found) => found.length > 0) ?? []
}

/** Refuses unless every other member is healthy and those are a quorum. Gives the outages that were accepted. */
export function requireSpare(clusters: CheckedMember[][], identity: MemberIdentity, allowDowntime: boolean): string[] {
  return clusters.flatMap((members) => {
    const own = membersOf(members, identity)
    const others = members.filter((member) => !own.includes(member))
    const trouble = describeUnhealthy(others)
    if (trouble)
      refuse(
        `etcd cannot safely lose this ${own.length > 0 ? 'member' : 'host'}: ${trouble}`,
        'Repair or remove that member first. `nodemend doctor` shows why it is unhealthy.',
      )
    const [all, left] = [voters(members).length, voters(others).length]
    if (left > all / 2) return []
    const size = ['one member', 'two members'][all - 1] ?? `${left} of its ${all} voters on other hosts`
    const outage = `etcd has ${size}, so the API is down while this one is stopped`
    if (allowDowntime) return outage
    return refuse(outage, 'Accept that with `-e allow_downtime=true`.')
  })
}

/** For a repair that restarts the host's member on its way. One that is down already is no loss. */
export async function requireSpareIfHealthy(host: Host): Promise<void> {
  if (!host.live || !findEtcd(host) || (await host.etcd().health()) !== true) return
  const { clusters, identity } = await inspectEtcd(host)
  requireSpare(clusters, identity, true)
}
