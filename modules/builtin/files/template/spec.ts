import { defaulted, defineSpec, flag, oneOf, optional, path, required, text } from '#protocol/spec.ts'
import { encoding, never, PATH_FACTS, placed, placing } from '../arguments.ts'

export const template = defineSpec({
  name: 'template',
  about: 'Renders a Jinja template, or a Handlebars one if its name ends in .hbs, and puts the result on the host.',
  args: {
    src: required(path, 'The template, looked up in templates/.'),
    trim_blocks: defaulted(flag, true, 'Drop the line end that follows a block tag.'),
    lstrip_blocks: defaulted(flag, false, 'Drop the indentation before a block tag.'),
    newline_sequence: defaulted(oneOf('\\n', '\\r', '\\r\\n', '\n', '\r', '\r\n'), '\\n', 'The line ending.'),
    variable_start_string: optional(text, 'What opens an expression, in place of two braces.'),
    variable_end_string: optional(text, 'What closes it.'),
    block_start_string: optional(text, 'What opens a block tag.'),
    block_end_string: optional(text, 'What closes it.'),
    comment_start_string: optional(text, 'What opens a comment.'),
    comment_end_string: optional(text, 'What closes it.'),
    output_encoding: optional(encoding, 'That of the file on the host, if it is not to be UTF-8.'),
    checksum: optional(text, 'The SHA-1 that the result must have.'),
    remote_src: optional(
      never('since a template is always on the controller'),
      'It is for playbooks that spell out the default.',
    ),
    ...placing,
  },
  returns: { ...placed, ...PATH_FACTS },
  file: 'renders',
  readsAhead: true,
})
