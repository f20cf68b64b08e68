import { join } from 'node:path'
import type { EtcdMember } from '../api/etcd.ts'
import type { Host } from '../api/host.ts'
import type { Wait } from '../api/plan.ts'

export interface CheckedMember extends EtcdMember {
  /** True, or what is wrong. */
  health: true | string
}

/** Every member of the host's etcd, or of the one at `at`, each asked for its health. */
export async function checkMembers(host: Host, at?: string): Promise<CheckedMember[]> {
  const etcd = host.etcd()
  const check = async (member: EtcdMember) => {
    const [url] = member.clientUrls
    return { ...member, health: url ? await etcd.health(url) : 'it has never started' }
  }
  return Promise.all((await etcd.members(at)).map(check))
}

/** Names each of these members that is unhealthy, if any is. */
export function describeUnhealthy(members: CheckedMember[]): string | undefined {
  const describe = ({ name, peerUrls, health }: CheckedMember) =>
    health === true ? [] : `member ${name || peerUrls[0]} is not healthy (${health})`
  return members.flatMap(describe).join('; ') || undefined
}

export function everyMemberHealthy(host: Host, timeout: number): Wait {
  return {
    what: 'every etcd member to be healthy',
    timeout,
    hint: 'Run `nodemend doctor` to see why it is unhealthy.',
    until: async () => describeUnhealthy(await checkMembers(host)) ?? true,
  }
}

/** A copy is the one or the other. */
export function etcdCopyPaths({ stateDir }: Host, name: string): { snapshot: string; folder: string } {
  const folder = join(stateDir, 'etcd', name)
  return { snapshot: `${folder}.db`, folder }
}
