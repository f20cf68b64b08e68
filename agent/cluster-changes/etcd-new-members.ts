import type { ChangeOf } from '#protocol/change.ts'
import type { ChangeHandler } from '../changes/handler.ts'
import { awaitCondition } from '../changes/wait.ts'
import { describeMember, findMember, isUnsettled } from './etcd-members.ts'
import { retry } from './retry.ts'

export const etcdMemberAdd: ChangeHandler<ChangeOf<'etcd-member-add'>> = {
  live: true,
  summary: ({ peerUrls, learner }) => `add an etcd ${learner ? 'learner' : 'member'} at ${peerUrls.join(', ')}`,
  undo: { inverse: ({ peerUrls }) => [{ kind: 'etcd-member-remove', peerUrls }] },
  async observe(change, host) {
    const member = await findMember(host, change)
    return { [describeMember(change)]: member ? { id: member.id, learner: member.learner } : null }
  },
  explains: (_, state) => state !== null,
  apply: (change, host) =>
    retry(host, isUnsettled, async () => {
      if (!(await findMember(host, change))) await host.etcd().addMember(change.peerUrls, change.learner)
    }),
}

export const etcdMemberPromote: ChangeHandler<ChangeOf<'etcd-member-promote'>> = {
  live: true,
  summary: (change) => `promote ${describeMember(change)} to a voter`,
  // etcd cannot make a voter a learner again.
  undo: 'irreversible',
  apply(change, host) {
    // etcd refuses until the learner has caught up, and nothing else tells when that is.
    const until = async () => {
      if ((await findMember(host, change))?.learner) await host.etcd().promoteMember(change.id)
      return (await findMember(host, change))?.learner === false || 'it is not a voter'
    }
    const hint = 'Check that the learner runs and reaches its peers, or raise `timeout`.'
    return awaitCondition({ what: `${describeMember(change)} to catch up`, timeout: change.timeout, until, hint }, host)
  },
}
