import { messageOf, NodemendError } from '#lib/errors.ts'
import type { ChangeOf } from '#protocol/change.ts'
import { inHex } from '#protocol/etcd-members.ts'
import type { EtcdMember } from '../api/etcd.ts'
import type { Host } from '../api/host.ts'
import type { ChangeHandler } from '../changes/handler.ts'
import { Silence } from '../os/http.ts'
import { retry } from './retry.ts'

type MemberKey = { id: string } | { peerUrls: string[] }

export const etcdMemberUpdate: ChangeHandler<ChangeOf<'etcd-member-update'>> = {
  live: true,
  summary: ({ id, peerUrls }) => `set the peer URL of etcd member ${inHex(id)} to ${peerUrls.join(', ')}`,
  async diff({ id, peerUrls }, host) {
    // A preview may come before etcd answers again.
    const before = await readPeerUrls(host, id).catch(() => undefined)
    return (
      before && {
        label: `etcd member ${inHex(id)}`,
        before: `${before.join('\n')}\n`,
        after: `${peerUrls.join('\n')}\n`,
      }
    )
  },
  undo: {
    async inverse({ id }, host) {
      const peerUrls = await readPeerUrls(host, id)
      return peerUrls ? [{ kind: 'etcd-member-update', id, peerUrls }] : []
    },
  },
  observe: async ({ id }, host) => ({ [`etcd member ${inHex(id)}`]: (await readPeerUrls(host, id)) ?? null }),
  explains: ({ peerUrls }, state) => String(state) === String(peerUrls),
  apply: ({ id, peerUrls }, host) =>
    retry(host, isUnsettled, async () => {
      if (String(await readPeerUrls(host, id)) !== String(peerUrls)) await host.etcd().updateMember(id, peerUrls)
    }),
}

export const etcdMemberRemove: ChangeHandler<ChangeOf<'etcd-member-remove'>> = {
  live: true,
  summary: (change) => `remove ${describeMember(change)}`,
  undo: 'irreversible',
  async apply(change, host) {
    await retry(host, isUnsettled, async () => {
      const member = await findMember(host, change)
      if (member) await host.etcd().removeMember(member.id)
    })
    if (await findMember(host, change)) {
      throw new NodemendError('api-error', `${describeMember(change)} is still listed after its removal`, {
        hint: 'Run again once etcd is healthy.',
      })
    }
  },
}

export const etcdDisarm: ChangeHandler<ChangeOf<'etcd-disarm'>> = {
  live: true,
  summary: (change) => `disarm the alarm ${change.alarm} of ${describeMember(change)}`,
  undo: 'irreversible',
  // It often follows the member's removal. If that was the leader, the first request is lost in the election.
  apply: ({ id, alarm }, host) => retry(host, isUnsettled, () => host.etcd().disarm(id, alarm)),
}

export async function findMember(host: Host, key: MemberKey): Promise<EtcdMember | undefined> {
  return (await host.etcd().members()).find(({ id, peerUrls }) =>
    'id' in key ? id === key.id : peerUrls.some((url) => key.peerUrls.includes(url)),
  )
}

export function describeMember(key: MemberKey): string {
  return 'id' in key ? `etcd member ${inHex(key.id)}` : `the etcd member at ${key.peerUrls.join(', ')}`
}

async function readPeerUrls(host: Host, id: string): Promise<string[] | undefined> {
  return (await findMember(host, { id }))?.peerUrls
}

/**
 * etcd refuses changes of membership during an election, and for five seconds after a member has connected.
 * One that is lost on its way to the leader is never answered.
 */
export function isUnsettled(error: unknown): boolean {
  const isUnanswered = error instanceof Error && error.cause instanceof Silence
  return isUnanswered || /unhealthy cluster|leader|timed out/.test(messageOf(error))
}
