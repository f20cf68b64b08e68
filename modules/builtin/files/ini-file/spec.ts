import { isDict } from '#lib/data.ts'
import { argType, defaulted, defineSpec, flag, listOf, optional, path, required, text } from '#protocol/spec.ts'
import { backup, BACKUP_FILE, create, fileSettings, presence } from '../arguments.ts'

const condition = argType('a mapping of `option`, and perhaps `value` or `values`', (given) => {
  if (!isDict(given)) return undefined
  const { option, value, values, ...rest } = given
  const parsed = listOf(text).schema.safeParse(values ?? [value ?? []].flat())
  const isValid = typeof option === 'string' && parsed.success && Object.keys(rest).length === 0
  return isValid ? { option, values: parsed.data } : undefined
})

export const iniFile = defineSpec({
  name: 'ini_file',
  about: 'Sets or removes an option or a section of an INI file, and leaves the other lines as they are.',
  args: {
    path: required(path, 'The file to edit.', ['dest']),
    state: presence,
    section: optional(text, 'The section. Without it, the lines above the first one.'),
    section_has_values: optional(
      listOf(condition),
      'Among sections of that name, the one with these options. A new one gets them.',
    ),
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
    ...fileSettings,
  },
  returns: { msg: 'What was done.', path: 'The file.', backup_file: BACKUP_FILE },
  file: 'writes',
  readsAhead: true,
})
