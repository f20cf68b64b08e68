import type { ErrorData } from '#lib/errors.ts'
import { defaulted, defineSpec, defineStep, flag, integer, signature, toFlag } from '#protocol/spec.ts'
import type { MemberIdentity } from '#protocol/topology.ts'

export const etcdQuorum = defineSpec({
  name: 'etcd_quorum',
  about:
    'Waits until every etcd member is healthy. With `without_this_member` it is the gate before a host is taken ' +
    'down, and refuses if it cannot tell. A host with neither a member nor an API server skips it.',
  args: {
    without_this_member: defaulted(
      flag,
      false,
      'Fail at once unless every other member is healthy, and those are enough for a quorum.',
    ),
    allow_downtime: defaulted(flag, false, 'Pass the gate with one or two members, where etcd stops without this one.'),
    timeout: defaulted(integer, 120, 'Seconds to wait.'),
  },
  guard: (given) => ({ before: toFlag(given.without_this_member) }),
  agent: signature<{ ask?: boolean }, { identity?: MemberIdentity; refusal?: ErrorData }>(),
})

export const judgeQuorum = defineStep<{ identity: MemberIdentity; bystander: boolean; allow_downtime: boolean }>(
  'judge_quorum',
)
