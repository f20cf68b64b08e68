import * as z from 'zod/mini'
import { defaulted, defineSpec, flag, path, required } from '#protocol/spec.ts'
import { checksumAlgorithm } from '../arguments.ts'

/** Nothing is at an empty path, and to look there does no harm. */
const pathOrNothing = { ...path, schema: z.union([z.literal(''), path.schema]) }

export const stat = defineSpec({
  name: 'stat',
  about: 'Registers what is at a path.',
  args: {
    path: required(pathOrNothing, 'The path to look at.', ['dest', 'name']),
    follow: defaulted(flag, false, 'Look at what a symlink points to.'),
    get_checksum: defaulted(flag, true, 'Hash the content of a file.'),
    checksum_algorithm: checksumAlgorithm,
    get_mime: defaulted(flag, true, 'Ask the `file` program for the type.', ['mime', 'mime_type', 'mime-type']),
    get_attributes: defaulted(flag, true, 'Ask `lsattr` for the flags.', ['attr', 'attributes']),
  },
  returns: {
    stat: '`exists`, and if so `isdir`, `isreg`, `islnk`, `lnk_target`, `mode`, `pw_name`, `size`, `mtime`, `checksum` and more.',
  },
  file: 'reads',
  readsAhead: true,
})
