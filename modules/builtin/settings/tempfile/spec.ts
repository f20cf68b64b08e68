import { defaulted, defineSpec, oneOf, optional, path, text } from '#protocol/spec.ts'

export const tempfile = defineSpec({
  name: 'tempfile',
  about:
    'Makes a private file or folder with a new name, which the playbook has to remove. Later tasks of a preview can use it, and a resumed run gets the same one.',
  args: {
    state: defaulted(oneOf('file', 'directory'), 'file', 'What to make.'),
    path: optional(path, 'The folder to make it in. By default `$TMPDIR`, or else /tmp.'),
    prefix: defaulted(text, 'ansible.', 'The start of its name.'),
    suffix: defaulted(text, '', 'The end of its name.'),
  },
  returns: { path: 'What was made.' },
  drift: 'nothing',
})
