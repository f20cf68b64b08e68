import { join } from 'node:path'
import type { EtcdMember } from '../host/etcd.ts'
import type { Host } from '../host/host.ts'
import type { Wait } from '../modules/module.ts'
import { flagsOf, hostPathOf, type StaticPod } from './static-pods.ts'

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

/** What ails these members, if anything does. */
export function ailments(members: CheckedMember[]): string | undefined {
  const ailing = members.filter(({ health }) => health !== true)
  return (
    ailing.map(({ name, peerUrls, health }) => `member ${name || peerUrls[0]} is not healthy (${health})`).join('; ') ||
    undefined
  )
}

/** A learner has a copy of the data, and no vote. */
export function voters<T extends EtcdMember>(members: T[]): T[] {
  return members.filter(({ learner }) => !learner)
}

export function everyMemberHealthy(host: Host, timeout: number): Wait {
  return {
    what: 'every etcd member to be healthy',
    timeout,
    hint: 'Run `nodemend doctor` to see what ails it.',
    until: async () => ailments(await checkMembers(host)) ?? true,
  }
}

export function etcdDataDir(pod: StaticPod): string {
  return hostPathOf(pod, flagsOf(pod)['data-dir'] ?? '/var/lib/etcd')
}

/** A copy is the one or the other. */
export function etcdCopyPaths({ stateDir }: Host, name: string): { snapshot: string; folder: string } {
  const folder = join(stateDir, 'etcd', name)
  return { snapshot: `${folder}.db`, folder }
}
