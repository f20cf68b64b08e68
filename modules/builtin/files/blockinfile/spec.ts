import { defaulted, defineSpec, flag, text } from '#protocol/spec.ts'
import {
  backup,
  BACKUP_FILE,
  create,
  fileSettings,
  fileToEdit,
  insertPosition,
  presence,
  validate,
} from '../arguments.ts'

export const blockinfile = defineSpec({
  name: 'blockinfile',
  about: 'Keeps a block of lines between two marker lines.',
  args: {
    path: fileToEdit,
    state: presence,
    block: defaulted(text, '', 'The lines. An empty block is removed with its markers.', ['content']),
    marker: defaulted(text, '# {mark} ANSIBLE MANAGED BLOCK', 'The marker line.'),
    marker_begin: defaulted(text, 'BEGIN', 'What `{mark}` is in the first marker.'),
    marker_end: defaulted(text, 'END', 'What `{mark}` is in the second.'),
    ...insertPosition,
    prepend_newline: defaulted(flag, false, 'Keep an empty line before the block.'),
    append_newline: defaulted(flag, false, 'Keep an empty line after the block.'),
    create,
    backup,
    validate,
    ...fileSettings,
  },
  returns: { msg: 'What was done.', backup_file: BACKUP_FILE },
  file: 'writes',
  readsAhead: true,
})
