import { defaulted, defineSpec, optional, required, text } from '#protocol/spec.ts'
import { backup, BACKUP_FILE, fileToEdit, ownership, validate } from '../arguments.ts'

export const replace = defineSpec({
  name: 'replace',
  about: 'Replaces every match of a regular expression in a file.',
  args: {
    path: fileToEdit,
    regexp: required(text, 'What to replace. `^` and `$` match at each line.'),
    replace: defaulted(text, '', 'What to put there. It may use groups, as `\\1` or `\\g<name>`.'),
    after: optional(text, 'Work only after the first match of this regular expression.'),
    before: optional(text, 'Work only before a match of this regular expression.'),
    backup,
    validate,
    ...ownership,
  },
  returns: { msg: 'How many replacements were made.', backup_file: BACKUP_FILE },
  file: 'writes',
})
