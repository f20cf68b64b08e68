import type { Body } from '#protocol/messages.ts'
import { defaulted, defineSpec, flag, listOf, optional, path, required, signature, text } from '#protocol/spec.ts'
import { ownership } from '../arguments.ts'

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
  agent: signature<{ body?: Body }>(),
})
