import { defaulted, defineSpec, flag, integer, listOf, mode, oneOf, optional, required, text } from '#protocol/spec.ts'
import { presence } from '../../files/arguments.ts'
import { needsNoPython } from '../arguments.ts'

export const deb822Repository = defineSpec({
  name: 'deb822_repository',
  about: 'Writes or removes a `.sources` file for apt, and its key. It does not refresh the package lists.',
  restsOnCommands: true,
  args: {
    name: required(text, 'The name of the repository, which gives the names of its files.'),
    state: presence,
    types: defaulted(listOf(oneOf('deb', 'deb-src')), ['deb'], 'Binary packages, source packages or both.'),
    uris: optional(listOf(text), 'Its addresses.'),
    suites: optional(listOf(text), 'The releases, or a path that ends with `/`.'),
    components: optional(listOf(text), 'The sections, such as `main`.'),
    signed_by: optional(text, 'Its key: a URL to download, a file on the host, a fingerprint, or the armored key.'),
    enabled: optional(flag, 'Whether apt uses it.'),
    architectures: optional(listOf(text), 'The architectures to fetch lists for.'),
    languages: optional(listOf(text), 'The languages to fetch descriptions in.'),
    targets: optional(listOf(text), 'The kinds of list to fetch.'),
    trusted: optional(flag, 'Trust it even without a signature.'),
    allow_insecure: optional(flag, 'Allow it to be unsigned.'),
    allow_weak: optional(flag, 'Allow a weak signature.'),
    allow_downgrade_to_insecure: optional(flag, 'Allow it to stop being signed.'),
    by_hash: optional(flag, 'Fetch lists by their hashes.'),
    pdiffs: optional(flag, 'Fetch only the differences of lists.'),
    check_date: optional(flag, 'Refuse a release from the future.'),
    date_max_future: optional(integer, 'How many seconds in the future it may be.'),
    check_valid_until: optional(flag, 'Refuse a release that has expired.'),
    inrelease_path: optional(text, 'The path of its InRelease file.'),
    mode: defaulted(mode, '0644', 'The permissions of the file.'),
    install_python_debian: needsNoPython,
  },
  returns: { repo: 'The text of the file.', dest: 'Its path.', key_filename: 'The path of the key.' },
})
