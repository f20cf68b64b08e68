import { defineSpec, listOf, optional, required, text } from '#protocol/spec.ts'
import { presence } from '../../files/arguments.ts'
import { validate_certs } from '../arguments.ts'

export const rpmKey = defineSpec({
  name: 'rpm_key',
  about: 'Adds a key to those that rpm trusts, or removes it.',
  restsOnCommands: true,
  args: {
    key: required(text, 'Its URL, a file on the host, or the id of a key that is there.'),
    state: presence,
    fingerprint: optional(listOf(text), 'Add it only if it has all of these fingerprints.'),
    validate_certs,
  },
})
