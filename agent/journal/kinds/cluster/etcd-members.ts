import type { ChangeOf } from '../../../../protocol/change.ts'
import { messageOf, NodemendError } from '../../../../protocol/errors.ts'
import type { Host } from '../../../host/host.ts'
import type { Kind } from '../kind.ts'
import { retry } from './retry.ts'

export const etcdMemberUpdate: Kind<ChangeOf<'etcd-member-update'>> = {
  live: true,
  summary: ({ id, peerUrls }) => `set the peer URL of etcd member ${inHex(id)} to ${peerUrls.join(', ')}`,
  async diff({ id, peerUrls }, host) {
    // A preview may come before etcd answers again.
    const before = await peerUrlsOf(host, id).catch(() => undefined)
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
      const peerUrls = await peerUrlsOf(host, id)
      return peerUrls ? [{ kind: 'etcd-member-update', id, peerUrls }] : []
    },
  },
  observe: async ({ id }, host) => ({ [`etcd member ${inHex(id)}`]: (await peerUrlsOf(host, id)) ?? null }),
  explains: ({ peerUrls }, state) => String(state) === String(peerUrls),
  apply: ({ id, peerUrls }, machine) =>
    retry(machine, isUnsettled, async () => {
      if (String(await peerUrlsOf(machine, id)) !== String(peerUrls)) await machine.etcd().updateMember(id, peerUrls)
    }),
}

export const etcdMemberRemove: Kind<ChangeOf<'etcd-member-remove'>> = {
  live: true,
  summary: ({ id }) => `remove etcd member ${inHex(id)}`,
  undo: 'irreversible',
  async apply({ id }, machine) {
    await retry(machine, isUnsettled, async () => {
      if (await peerUrlsOf(machine, id)) await machine.etcd().removeMember(id)
    })
    if (await peerUrlsOf(machine, id)) {
      throw new NodemendError('api-error', `etcd still lists member ${inHex(id)} after its removal`, {
        hint: 'Run again once etcd is healthy.',
      })
    }
  },
}

async function peerUrlsOf(host: Host, id: string): Promise<string[] | undefined> {
  return (await host.etcd().members()).find((member) => member.id === id)?.peerUrls
}

/**
 * etcd refuses changes of membership during an election, and for five seconds after a member has connected.
 * One that is lost on its way to the leader is never answered.
 */
function isUnsettled(error: unknown): boolean {
  return /unhealthy cluster|leader|timed out|no answer/.test(messageOf(error))
}

/** As etcdctl and etcd's log show it. */
function inHex(id: string): string {
  return BigInt(id).toString(16)
}
