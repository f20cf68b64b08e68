import { defaulted, defineSpec, flag, optional, path, required, text } from '#protocol/spec.ts'
import { accountName, line, state } from '../arguments.ts'

export const authorizedKey = defineSpec({
  name: 'authorized_key',
  about: 'Adds or removes the SSH keys that may log in as a user.',
  args: {
    user: required(accountName, 'The user.'),
    key: required(text, 'Public keys, one on each line; or an http, https or file URL that the host reads them from.'),
    state,
    exclusive: defaulted(
      flag,
      false,
      'Remove all other lines from the file. In a loop, only the last keys would stay.',
    ),
    key_options: optional(line, 'The options to put before each key, such as `from="10.0.0.1",no-pty`.'),
    comment: optional(line, "A comment in place of each key's own."),
    path: optional(path, "The file, in place of the user's `.ssh/authorized_keys`."),
    manage_dir: defaulted(
      flag,
      true,
      'When the file is written, make its folder private to the user, also that of `path`.',
    ),
    follow: defaulted(flag, false, 'Write through a symlink, instead of replacing it.'),
    validate_certs: defaulted(flag, true, 'Verify the certificate of an https URL.'),
  },
  returns: { keyfile: 'The file; also the arguments, as given.' },
})
