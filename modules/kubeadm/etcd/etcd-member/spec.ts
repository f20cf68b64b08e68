import { argType, flag, integer, listOf, oneOf, text } from '#protocol/argument-types.ts'
import { defaulted, defineSpec, optional, signature } from '#protocol/spec.ts'

/** YAML reads an id of digits alone as a number, and rounds it. */
const memberId = argType('an id in hexadecimal and in quotes, as etcdctl shows it', (value) =>
  typeof value === 'string' && /^[\da-f]{1,16}$/i.test(value) ? BigInt(`0x${value}`).toString(16) : undefined,
)
const peerUrl = argType('a URL such as https://10.0.0.4:2380', (value) =>
  /^https?:\/\/[^/\s]+:\d+$/.test(String(value)) && URL.canParse(String(value)) ? String(value) : undefined,
)

export interface Member {
  /** In hexadecimal. */
  id: string
  name: string
  peer_urls: string[]
  client_urls: string[]
  learner: boolean
  healthy: boolean
}

export const etcdMember = defineSpec({
  name: 'etcd_member',
  about:
    "Lists, adds, promotes, moves or removes members, through the member on the task's host. It needs no API, takes " +
    'a snapshot first, and refuses what would cost the quorum. A removal or a promotion cannot be rolled back.',
  args: {
    state: defaulted(oneOf('list', 'present', 'absent'), 'list', '`list` changes nothing.'),
    name: optional(text, "The member's name. One that has never started has none, so give `peer_urls` too."),
    id: optional(memberId, "The member's id."),
    peer_urls: optional(listOf(peerUrl), 'Finds the member, or gives new URLs to the one that `name` or `id` finds.', [
      'peer_url',
    ]),
    learner: optional(
      flag,
      'A new member is a learner unless this is false. False also promotes a learner. A voter always stays one.',
    ),
    timeout: defaulted(integer, 120, 'Seconds to wait for a learner to catch up before it is promoted.'),
  },
  returns: {
    members: 'Every member after the change, with `id`, `name`, `peer_urls`, `client_urls`, `learner` and `healthy`.',
    member: 'The one that the task names, if it is listed.',
    initial_cluster: "The value of `--initial-cluster` for that member's first start.",
  },
  agent: signature<
    { preview?: boolean; assumed?: Member[] },
    { members: Member[]; member?: Member; initial_cluster: string }
  >(),
})
