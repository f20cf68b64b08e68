import { defaulted, defineSpec, flag, optional, text } from '#protocol/spec.ts'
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

export const lineinfile = defineSpec({
  name: 'lineinfile',
  about: 'Makes sure that a file has one line, or has no line of a kind.',
  args: {
    path: fileToEdit,
    state: presence,
    line: optional(text, 'The line.', ['value']),
    regexp: optional(text, 'The last line that matches is replaced. With `absent`, all are removed.', ['regex']),
    search_string: optional(text, 'As `regexp`, but plain text.'),
    backrefs: defaulted(flag, false, '`line` may use the groups of `regexp`, and nothing is added without a match.'),
    ...insertPosition,
    firstmatch: defaulted(flag, false, 'Take the first matching line, not the last.'),
    create,
    backup,
    validate,
    ...fileSettings,
  },
  returns: { msg: 'What was done.', found: 'How many lines were removed.', backup: BACKUP_FILE },
  file: 'writes',
  readsAhead: true,
})
