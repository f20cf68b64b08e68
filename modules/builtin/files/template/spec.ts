import { defaulted, defineSpec, flag, oneOf, path, required } from '#protocol/spec.ts'
import { PATH_FACTS, placed, placing } from '../arguments.ts'

export const template = defineSpec({
  name: 'template',
  about: 'Renders a Jinja template, or a Handlebars one if its name ends in .hbs, and puts the result on the host.',
  args: {
    src: required(path, 'The template, looked up in templates/.'),
    trim_blocks: defaulted(flag, true, 'Drop the line end that follows a block tag.'),
    lstrip_blocks: defaulted(flag, false, 'Drop the indentation before a block tag.'),
    newline_sequence: defaulted(oneOf('\\n', '\\r', '\\r\\n', '\n', '\r', '\r\n'), '\\n', 'The line ending.'),
    ...placing,
  },
  returns: { ...placed, ...PATH_FACTS },
  file: 'renders',
})
