import type { Body } from '#protocol/messages.ts'
import { flag, integer, listOf, path, text } from '#protocol/argument-types.ts'
import { defaulted, defineSpec, optional, required, signature } from '#protocol/spec.ts'
import { fileSettings } from '../arguments.ts'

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
    extra_opts: defaulted(
      listOf(text),
      [],
      'Names of entries, and these options of tar: `--strip-components`, `--transform`, `--exclude`, `--wildcards`, ' +
        '`--no-overwrite-dir`, `--skip-old-files`, `--[no-]same-owner` and `--[no-]same-permissions`.',
    ),
    keep_newer: defaulted(
      flag,
      false,
      "Leave a file that is not older than its entry, and give the others their entry's time.",
    ),
    decrypt: defaulted(flag, true, 'Open an archive that is encrypted with Ansible Vault.'),
    io_buffer_size: optional(integer, 'It changes nothing, since the archive is unpacked in memory.'),
    validate_certs: defaulted(flag, true, "Verify the server's certificate, if `src` is a URL."),
    ...fileSettings,
  },
  returns: { dest: 'The folder.', files: 'The names of the entries, with `list_files`.' },
  agent: signature<{ body?: Body }>(),
})
