import type { Body } from '../../messages.ts'
import { defaulted, defineSpec, optional, required } from '../spec.ts'
import { anything, flag, listOf, mode, oneOf, path, text } from '../types.ts'
import { BACKUP_FILE, PATH_FACTS, backup, ownership, validate } from './shared.ts'

/** A file or folder of the controller, as the agent is told of it. */
export type Offer = { name: string; mode: number } & (
  | { type: 'file'; body: Body; secret?: boolean }
  | { type: 'directory'; children: Offer[] }
  | { type: 'link'; target: string }
)

const placing = {
  dest: required(
    path,
    'The file to write, or the folder to put it in. With a final `/` the folder is made if need be.',
  ),
  force: defaulted(flag, true, 'Replace a file whose content differs. If false, an existing file is left alone.'),
  follow: defaulted(flag, false, 'Write through a symlink at `dest`, instead of replacing it.'),
  backup,
  validate,
  ...ownership,
  mode: optional(mode, 'The permissions, or `preserve` for those of the source.'),
  directory_mode: optional(mode, 'The permissions of the folders that are copied or made.'),
}

const placed = { dest: 'The path on the host.', checksum: 'The SHA-1 of the content.', backup_file: BACKUP_FILE }

export const copy = defineSpec({
  name: 'copy',
  about: 'Puts a file, a folder or a piece of text on the host. Only content that differs is sent.',
  args: {
    src: optional(path, 'A file or folder, looked up in files/. With a final `/`, only what the folder holds.'),
    content: optional(anything, 'The text to write, instead of `src`. A list or mapping is written as JSON.'),
    remote_src: defaulted(flag, false, '`src` is on the host.'),
    local_follow: optional(flag, 'Copy what symlinks in a folder point to. The default is true unless `remote_src`.'),
    decrypt: defaulted(flag, true, 'Open a source that is encrypted with Ansible Vault.'),
    checksum: optional(text, 'The SHA-1 that the source must have.'),
    ...placing,
  },
  returns: { ...placed, ...PATH_FACTS },
})

export const template = defineSpec({
  name: 'template',
  about: 'Renders a Jinja template, or a Handlebars one if its name ends in .hbs, and puts the result on the host.',
  args: {
    src: required(path, 'The template, looked up in templates/.'),
    trim_blocks: defaulted(flag, true, 'Drop the line end that follows a block tag.'),
    lstrip_blocks: defaulted(flag, false, 'Drop the indentation before a block tag.'),
    newline_sequence: defaulted(
      oneOf('\\n', '\\r', '\\r\\n', '\n', '\r', '\r\n'),
      '\\n',
      'What ends the lines of the result.',
    ),
    ...placing,
  },
  returns: { ...placed, ...PATH_FACTS },
})

export const fetch = defineSpec({
  name: 'fetch',
  about: 'Brings a file from the host to the controller. A preview skips it, and a rollback leaves the copy.',
  args: {
    src: required(path, 'The file on the host.'),
    dest: required(path, 'A folder on the controller, relative to the playbook. The file lands in DEST/HOST/SRC.'),
    flat: defaulted(
      flag,
      false,
      '`dest` is the file itself, or with a final `/` the folder that it goes straight into.',
    ),
    fail_on_missing: defaulted(flag, true, 'Fail if the file cannot be read.'),
    validate_checksum: defaulted(flag, true, "Check what arrived against the host's checksum."),
  },
  returns: { dest: 'The path on the controller.', checksum: 'The SHA-1 of the content.' },
})

export const unarchive = defineSpec({
  name: 'unarchive',
  about:
    'Unpacks a zip or tar archive, and writes only the entries that differ. A tar archive may be compressed with ' +
    'gzip, or with xz, bzip2 or zstd if the host has that program. No entry can land outside `dest`.',
  args: {
    src: required(path, 'The archive, looked up in files/. With `remote_src`, a path on the host or a URL.'),
    dest: required(path, 'The folder to unpack into. It must exist.'),
    remote_src: defaulted(flag, false, '`src` is on the host, or is for the host to download.'),
    copy: optional(flag, 'The older way to say the opposite of `remote_src`.'),
    creates: optional(path, 'Skip the task if this path exists.'),
    include: defaulted(listOf(text), [], 'Unpack only these entries, named as in the archive.'),
    exclude: defaulted(listOf(text), [], 'Leave out the entries that match these globs.'),
    list_files: defaulted(flag, false, 'Register the names of the entries.'),
    extra_opts: defaulted(listOf(text), [], 'For tar archives: `--strip-components=N` and `--no-same-owner`.'),
    validate_certs: defaulted(flag, true, "Verify the server's certificate, if `src` is a URL."),
    ...ownership,
  },
  returns: { dest: 'The folder.', files: 'The names of the entries, with `list_files`.' },
})
