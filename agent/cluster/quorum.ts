// Whether etcd can do without a host for a while.
import { messageOf, NodemendError } from '../../protocol/errors.ts'
import { addressesIn } from '../formats/address-text.ts'
import type { EtcdMember } from '../host/etcd.ts'
import type { Host } from '../host/host.ts'
import { ownAddresses } from './api-route.ts'
import { apiServersEtcd } from './etcd-access.ts'
import { ailments, checkMembers, voters, type CheckedMember } from './etcd-members.ts'
import { findEtcd } from './local-etcd.ts'

/** What tells a host's member from the others. `id` is there if the member has answered. */
export interface MemberIdentity {
  id?: string
  name?: string
  peerUrls: string[]
  addresses: string[]
}

export function identityOf(host: Host): MemberIdentity {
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
export async function surveyEtcd(host: Host): Promise<{ clusters: CheckedMember[][]; identity: MemberIdentity }> {
  const etcd = host.etcd()
  try {
    const [clusters, own] = await Promise.all([checkClusters(host), findEtcd(host) && etcd.status()])
    return { clusters, identity: { ...identityOf(host), id: own?.memberId } }
  } catch (error) {
    throw new NodemendError('refused', `There is no telling whether etcd can spare this host: ${messageOf(error)}`, {
      hint: 'Mend etcd first. `nodemend doctor` shows the state of each member.',
    })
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
    const trouble = ailments(others)
    if (trouble) {
      throw new NodemendError('refused', `etcd cannot spare this ${own.length > 0 ? 'member' : 'host'}: ${trouble}`, {
        hint: 'Mend or remove that member first. `nodemend doctor` shows what ails it.',
      })
    }
    const [all, left] = [voters(members).length, voters(others).length]
    if (left > all / 2) return []
    const size = ['one member', 'two members'][all - 1] ?? `${left} of its ${all} voters on other hosts`
    const outage = `etcd has ${size}, so the API is down while this one is away`
    if (allowDowntime) return outage
    throw new NodemendError('refused', outage, { hint: 'Accept that with `-e allow_downtime=true`.' })
  })
}

/** For a repair that restarts the host's member on its way. One that is down already is no loss. */
export async function requireSpareIfHealthy(host: Host): Promise<void> {
  if (!host.live || !findEtcd(host) || (await host.etcd().health()) !== true) return
  const { clusters, identity } = await surveyEtcd(host)
  requireSpare(clusters, identity, true)
}
