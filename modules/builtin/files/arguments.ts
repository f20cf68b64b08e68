import { findEncoding } from '#lib/encodings.ts'
import { argType, flag, listOf, mapping, mode, oneOf, path, text, toFlag } from '#protocol/argument-types.ts'
import { defaulted, optional, required } from '#protocol/spec.ts'

function matching(name: string, pattern: RegExp) {
  return argType(name, (value) => (typeof value === 'string' && pattern.test(value) ? value : undefined))
}

const labelPart = matching('a name such as etc_t, or _default', /^[\w.-]*$/)

/** A flag of Ansible's that can only be off. */
export function never(reason: string) {
  return argType(`false, ${reason}`, (value) => (toFlag(value) === false ? false : undefined))
}

export const encoding = argType('an encoding such as utf-8, utf-16 or latin-1', (value) =>
  typeof value === 'string' && findEncoding(value) ? value : undefined,
)

export const ownership = {
  mode: optional(mode, 'The permissions, in octal or as chmod writes them. Without it an existing file keeps its own.'),
  owner: optional(text, 'The owner, by name or number.'),
  group: optional(text, 'The group, by name or number.'),
}

/** What every module that writes a file takes. */
export const fileSettings = {
  ...ownership,
  attributes: optional(
    matching('flags of chattr, such as +i', /^[-+=]?[aAcCdDeFijmPsStTux]*$/),
    'Flags of `chattr` to add (`+i`), to remove (`-i`), or to be the only ones.',
    ['attr'],
  ),
  seuser: optional(
    labelPart,
    "The user of the SELinux label, or `_default` for the policy's. It needs SELinux to be on.",
  ),
  serole: optional(labelPart, 'Its role.'),
  setype: optional(labelPart, 'Its type.'),
  selevel: optional(matching('a level such as s0, or _default', /^[\w.,:-]*$/), 'Its level.'),
  unsafe_writes: defaulted(flag, false, 'Overwrite a file that cannot be replaced in one step, such as a mount point.'),
}

export const backup = defaulted(
  flag,
  false,
  'Keep a dated copy beside the file. For a file in manifests/ or net.d/ the copy goes to the state folder.',
)

export const validate = optional(text, 'A command that must accept the new file first. `%s` stands for its path.')

export const BACKUP_FILE = 'Where the copy was put, if one was made.'

export const PATH_FACTS = {
  state: 'What is there now: file, directory, link, hard or absent.',
  mode: 'Its permissions in octal.',
  owner: 'The name of its owner; `uid` has the number.',
  group: 'The name of its group; `gid` has the number.',
  size: 'Its size in bytes.',
}

export const fileToEdit = required(path, 'The file to edit. A symlink is followed.', ['dest', 'destfile', 'name'])
export const presence = defaulted(oneOf('present', 'absent'), 'present', 'Whether it should be there.')
export const create = defaulted(flag, false, 'Make the file and its folders if they are missing.')

export const insertPosition = {
  insertafter: optional(text, 'Add it after the last line that this regular expression matches, or else at `EOF`.'),
  insertbefore: optional(text, 'Add it before the last line that this regular expression matches, or at `BOF`.'),
}

export const checksumAlgorithm = defaulted(
  oneOf('md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'),
  'sha1',
  'The hash for `checksum`.',
  ['checksum', 'checksum_algo'],
)

/** The arguments that copy and template share, and below what both return. */
export const placing = {
  dest: required(path, 'The file to write, or the folder to put it in. With a final `/` a missing folder is made.'),
  force: defaulted(flag, true, 'Replace a file whose content differs. If false, an existing file is left alone.'),
  follow: defaulted(flag, false, 'Write through a symlink at `dest`, instead of replacing it.'),
  backup,
  validate,
  ...fileSettings,
  mode: optional(mode, 'The permissions, or `preserve` for those of the source.'),
  directory_mode: optional(mode, 'The permissions of the folders that are copied or made.'),
}

export const placed = { dest: 'The path on the host.', checksum: 'The SHA-1 of the content.', backup_file: BACKUP_FILE }

export const httpArguments = {
  headers: defaulted(mapping, {}, 'More request headers.'),
  http_agent: defaulted(text, 'nodemend', 'The User-Agent header.'),
  url_username: optional(text, 'The user for basic authentication.', ['user', 'username']),
  url_password: optional(text, 'The password for it.', ['password']),
  force_basic_auth: defaulted(flag, false, 'Send them at once, without waiting to be asked.'),
  validate_certs: defaulted(flag, true, "Verify the server's certificate against the host's trusted ones."),
  client_cert: optional(path, 'A PEM file on the host with a client certificate, and perhaps its key.'),
  client_key: optional(path, 'A PEM file on the host with that key.'),
  use_proxy: defaulted(flag, true, "Honour http_proxy, https_proxy and no_proxy of the task's environment."),
  use_netrc: defaulted(flag, true, "Without a user, send what the host's ~/.netrc has for that server."),
  use_gssapi: optional(never('since Kerberos is not supported'), 'It is for playbooks that spell out the default.'),
  unredirected_headers: defaulted(listOf(text), [], 'Headers that are not sent on after a redirect.'),
  decompress: defaulted(flag, true, 'Unpack a response whose Content-Encoding is gzip.'),
  ciphers: optional(listOf(text), 'The ciphers to allow up to TLS 1.2, as OpenSSL names them.'),
}
