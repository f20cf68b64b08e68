import { defaulted, defineSpec, flag, integer, optional, required } from '#protocol/spec.ts'
import { accountName, local, state } from '../arguments.ts'

export const group = defineSpec({
  name: 'group',
  about: 'Adds, renumbers or removes a group.',
  args: {
    name: required(accountName, 'The group.'),
    state,
    gid: optional(integer, 'Its id.'),
    non_unique: defaulted(flag, false, 'Allow a `gid` that another group has.'),
    system: defaulted(flag, false, 'Give a new group an id from the range of system accounts.'),
    gid_min: optional(integer, 'The lowest id for a new group, in place of the one in /etc/login.defs.'),
    gid_max: optional(integer, 'The highest.'),
    force: defaulted(flag, false, "Remove it even if it is a user's primary group."),
    local,
  },
  returns: { gid: 'Its id; also `name`, `state` and `system`, as given.' },
  readsAhead: true,
})
