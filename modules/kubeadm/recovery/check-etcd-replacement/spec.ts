import { defaulted, defineSpec, flag, listOf, required, text } from '#protocol/spec.ts'

export const checkEtcdReplacement = defineSpec({
  name: 'check_etcd_replacement',
  about:
    'Decides which etcd members to replace and which to remove. It refuses unless the others keep a quorum, and ' +
    'all of them take part in it.',
  args: {
    targets: required(listOf(text), 'The hosts whose members are to be replaced.'),
    remove_members: defaulted(listOf(text), [], 'The members to remove for good, by name, host or id.'),
    again: defaulted(flag, false, 'Also replace a healthy member that has been replaced before.'),
  },
  returns: {
    freshest: 'The host of a member that stays.',
    targets: 'Those of the given hosts that keep a member.',
    rejoin: 'Those of them whose members are to be added afresh.',
    settings: 'For each of those hosts, the `name` and `peer_urls` of its member.',
    remove: 'The ids of the members that have to leave the list.',
  },
  runOnce: true,
})
