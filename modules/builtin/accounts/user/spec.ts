import { defaulted, defineSpec, defineStep, flag, integer, listOf, number, oneOf } from '#protocol/spec.ts'
import { optional, path, required, text, type ArgsOf } from '#protocol/spec.ts'
import { accountName, field, line, local, state, word } from '../arguments.ts'

const NOT_LINUX = 'As in Ansible, it has no effect on Linux.'

export const user = defineSpec({
  name: 'user',
  about: 'Adds, changes or removes a user.',
  args: {
    name: required(accountName, 'The user.', ['user']),
    state,
    uid: optional(integer, 'Its id. With a new one, the files in its home are given that too.'),
    non_unique: defaulted(flag, false, 'Allow a `uid` that another user has.'),
    system: defaulted(flag, false, 'Make a new user a system account.'),
    uid_min: optional(integer, 'The lowest id for a new user, in place of the one in /etc/login.defs.'),
    uid_max: optional(integer, 'The highest.'),
    group: optional(text, 'Its primary group, by name or number.'),
    groups: optional(listOf(text), 'Its other groups. It leaves those that are not listed, unless `append` is set.'),
    append: defaulted(flag, false, 'Only add it to `groups`.'),
    comment: optional(field, 'Its full name or description.'),
    shell: optional(field, 'Its login shell.'),
    home: optional(field, 'Its home folder.'),
    create_home: defaulted(flag, true, 'Make the home if it is missing.', ['createhome']),
    skeleton: optional(path, 'The folder that a new home is a copy of, in place of /etc/skel.'),
    umask: optional(word, "The umask for a new user's home."),
    move_home: defaulted(flag, false, 'Move the old home to a new `home`.'),
    password: optional(text, 'The hash of its password, as /etc/shadow has it.'),
    update_password: defaulted(oneOf('always', 'on_create'), 'always', 'When `password` is set.'),
    password_lock: optional(flag, 'Whether the password is locked. SSH keys work either way.'),
    password_expire_min: optional(integer, 'The days before a password may be changed again.'),
    password_expire_max: optional(integer, 'The days after which it must be changed.'),
    password_expire_warn: optional(integer, 'The days of warning before that.'),
    password_expire_account_disable: optional(integer, 'The days after that until the account is disabled.'),
    expires: optional(number, 'When the account expires, in seconds since 1970. A negative number means never.'),
    seuser: optional(text, 'The SELinux user of a new account.'),
    remove: defaulted(flag, false, 'Remove its home and mailbox with it. A home that holds a mount point is refused.'),
    force: defaulted(
      flag,
      false,
      'Remove it even if it is logged in or does not own its home, or replace its SSH key.',
    ),
    generate_ssh_key: defaulted(flag, false, 'Make an SSH key for it, if it has none.'),
    ssh_key_type: defaulted(word, 'rsa', 'The type of that key.'),
    ssh_key_bits: defaulted(integer, 0, 'Its size, where 0 leaves that to ssh-keygen.'),
    ssh_key_file: optional(path, 'Its file, which may be relative to the home. The default is `.ssh/id_TYPE`.'),
    ssh_key_comment: optional(line, 'Its comment. The default is `ansible-generated on HOST`.'),
    ssh_key_passphrase: optional(text, 'Its passphrase.'),
    local,
    hidden: optional(flag, NOT_LINUX),
    login_class: optional(text, NOT_LINUX),
    profile: optional(text, NOT_LINUX),
    authorization: optional(text, NOT_LINUX),
    role: optional(text, NOT_LINUX),
  },
  returns: {
    uid: 'Its id; `group` has that of its primary group.',
    home: 'Its home; also `shell` and `comment`.',
    ssh_public_key: 'With `generate_ssh_key`, the public key; also `ssh_key_file` and `ssh_fingerprint`.',
  },
  readsAhead: true,
})

/** A step of its own, since only useradd decides the ids that a new user's key must have. */
export const userSshKey = defineStep<Partial<ArgsOf<typeof user>> & { name: string }>('user_ssh_key')
