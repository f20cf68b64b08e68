import { defaulted, defineSpec, optional, required } from '../spec.ts'
import { flag, listOf, oneOf, path, text } from '../types.ts'
import { BACKUP_FILE, backup, ownership, validate } from './shared.ts'

const edited = required(path, 'The file to edit. A symlink is followed.', ['dest', 'destfile', 'name'])
const state = defaulted(oneOf('present', 'absent'), 'present', 'Whether it should be there.')
const create = defaulted(flag, false, 'Make the file and its folders if they are missing.')

const position = {
  insertafter: optional(text, 'Add it after the last line that this regular expression matches, or else at `EOF`.'),
  insertbefore: optional(text, 'Add it before the last line that this regular expression matches, or at `BOF`.'),
}

export const lineinfile = defineSpec({
  name: 'lineinfile',
  about: 'Makes sure that a file has one line, or has no line of a kind.',
  args: {
    path: edited,
    state,
    line: optional(text, 'The line.', ['value']),
    regexp: optional(text, 'The last line that matches is replaced. With `absent`, all are removed.', ['regex']),
    search_string: optional(text, 'As `regexp`, but plain text.'),
    backrefs: defaulted(flag, false, '`line` may use the groups of `regexp`, and nothing is added without a match.'),
    ...position,
    firstmatch: defaulted(flag, false, 'Take the first matching line, not the last.'),
    create,
    backup,
    validate,
    ...ownership,
  },
  returns: { msg: 'What was done.', found: 'How many lines were removed.', backup: BACKUP_FILE },
})

export const blockinfile = defineSpec({
  name: 'blockinfile',
  about: 'Keeps a block of lines between two marker lines.',
  args: {
    path: edited,
    state,
    block: defaulted(text, '', 'The lines. An empty block is removed with its markers.', ['content']),
    marker: defaulted(text, '# {mark} ANSIBLE MANAGED BLOCK', 'The marker line.'),
    marker_begin: defaulted(text, 'BEGIN', 'What `{mark}` is in the first marker.'),
    marker_end: defaulted(text, 'END', 'What `{mark}` is in the second.'),
    ...position,
    prepend_newline: defaulted(flag, false, 'Keep an empty line before the block.'),
    append_newline: defaulted(flag, false, 'Keep an empty line after the block.'),
    create,
    backup,
    validate,
    ...ownership,
  },
  returns: { msg: 'What was done.', backup_file: BACKUP_FILE },
})

export const replace = defineSpec({
  name: 'replace',
  about: 'Replaces every match of a regular expression in a file.',
  args: {
    path: edited,
    regexp: required(text, 'What to replace. `^` and `$` match at each line.'),
    replace: defaulted(text, '', 'What to put there. It may use groups, as `\\1` or `\\g<name>`.'),
    after: optional(text, 'Work only after the first match of this regular expression.'),
    before: optional(text, 'Work only before a match of this regular expression.'),
    backup,
    validate,
    ...ownership,
  },
  returns: { msg: 'How many replacements were made.', backup_file: BACKUP_FILE },
})

export const iniFile = defineSpec({
  name: 'ini_file',
  about: 'Sets or removes an option or a section of an INI file, and leaves the other lines as they are.',
  args: {
    path: required(path, 'The file to edit.', ['dest']),
    state,
    section: optional(text, 'The section. Without it, the lines above the first one.'),
    option: optional(text, 'The option. Without it, `absent` removes the whole section.'),
    value: optional(text, 'Its value.'),
    values: optional(listOf(text), 'Its values, for an option that is given on several lines.'),
    exclusive: defaulted(flag, true, 'Remove the other values of the option.'),
    allow_no_value: defaulted(flag, false, 'The option may stand alone, without `=`.'),
    no_extra_spaces: defaulted(flag, false, 'Write `option=value`, without spaces.'),
    ignore_spaces: defaulted(flag, false, 'Do not rewrite a line only for its spaces.'),
    modify_inactive_option: defaulted(flag, true, 'Take over a line where the option is commented out.'),
    create: defaulted(flag, true, create.about),
    follow: defaulted(flag, false, 'Write through a symlink, instead of replacing it.'),
    backup,
    ...ownership,
  },
  returns: { msg: 'What was done.', path: 'The file.', backup_file: BACKUP_FILE },
})
