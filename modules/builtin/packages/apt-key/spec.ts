import { defineSpec, optional, path, text } from '#protocol/spec.ts'
import { presence } from '../../files/arguments.ts'
import { validate_certs } from '../arguments.ts'

export const aptKey = defineSpec({
  name: 'apt_key',
  about: 'Adds a key to those that apt trusts, or removes it.',
  restsOnCommands: true,
  args: {
    id: optional(text, 'Its fingerprint or id. If the host has that key, nothing is downloaded.'),
    url: optional(text, 'Where the host downloads it.'),
    file: optional(path, 'A file on the host that holds it.'),
    data: optional(text, 'The key itself, armored.'),
    keyserver: optional(text, 'The key server to ask for `id`.'),
    keyring: optional(
      path,
      'The keyring. By default it is trusted.gpg, or a new file in trusted.gpg.d if the host has no apt-key.',
    ),
    state: presence,
    validate_certs,
  },
  returns: {
    fp: 'The last 16 digits of its fingerprint.',
    before: 'The ids that were there; after a change also `after`.',
  },
})
