import { defaulted, defineSpec, listOf, optional, text } from '#protocol/spec.ts'
import { lostMembers } from '../arguments.ts'

export const assessEtcd = defineSpec({
  name: 'assess_etcd',
  about:
    'Asks every host what is left of its etcd member, and reads the files of those that do not answer. It refuses if ' +
    'no member has sound data, or if a new cluster is needed and a member is neither in reach nor named as lost.',
  args: {
    lost_members: lostMembers,
    hosts: optional(listOf(text), 'The hosts to ask. By default, all of the inventory.'),
    started: defaulted(listOf(text), [], 'First wait until the members on these hosts have a quorum or keep ending.'),
    crashing: defaulted(listOf(text), [], 'The hosts whose members count as damaged, whatever their files look like.'),
  },
  returns: {
    state: '`quorum`, `revivable` if more than half of the voters are sound, or else `lost`.',
    freshest: 'The host of the sound voter with the highest applied index.',
    'members, control_planes, nodes': 'The hosts that answered and have a member, that or an API server, or a kubelet.',
    'sound, crashing, with_data': 'The hosts whose members can go on, keep ending, or have a data folder.',
    without_quorum: 'Those of the sound ones that take part in no quorum.',
    rejoin: 'The hosts whose members have to be added afresh.',
    settings: 'For each of those hosts, the `name` and `peer_urls` of its member.',
    remove: 'The ids of the members that have to leave the list.',
    forced: 'Whether a new cluster was forced, and its clients have yet to be restarted.',
  },
  runOnce: true,
})
