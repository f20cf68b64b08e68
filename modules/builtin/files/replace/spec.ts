import { defaulted, defineSpec, optional, required, text } from '#protocol/spec.ts'
import { backup, BACKUP_FILE, encoding, fileSettings, fileToEdit, validate } from '../arguments.ts'

export const replace = defineSpec({
  name: 'replace',
  about: 'Replaces every match of a regular expression in a file.',
  args: {
    path: fileToEdit,
    regexp: required(text, 'What to replace. `^` and `$` match at each line.'),
    replace: defaulted(text, '', 'What to put there. It may use groups, as `\\1` or `\\g<name>`.'),
    after: optional(text, 'Work only after the first match of this regular expression.'),
    before: optional(text, 'Work only before a match of this regular expression.'),
    encoding: optional(encoding, 'That of the file, if it is not UTF-8.'),
    backup,
    validate,
    ...fileSettings,
  },
  returns: { msg: 'How many replacements were made.', backup_file: BACKUP_FILE },
  file: 'writes',
  readsAhead: true,
})
