import { defaulted, defineSpec, flag, optional, path, required, text } from '#protocol/spec.ts'
import { backup, fileSettings, PATH_FACTS, placed, validate } from '../arguments.ts'

export const assemble = defineSpec({
  name: 'assemble',
  about: 'Joins the files of a folder, in the order of their names, into one file on the host.',
  args: {
    src: required(path, 'The folder. Its subfolders are left out.'),
    dest: required(path, 'The file to write.'),
    remote_src: defaulted(flag, true, 'If false, `src` is on the controller, and is looked up in files/.'),
    regexp: optional(text, 'Take only the files whose names match this regular expression.'),
    ignore_hidden: defaulted(flag, false, 'Leave out names that start with a dot.'),
    delimiter: optional(text, 'A line to put between them.'),
    decrypt: defaulted(flag, true, 'Open files on the controller that are encrypted with Ansible Vault.'),
    backup,
    validate,
    ...fileSettings,
  },
  returns: { ...placed, ...PATH_FACTS },
  file: 'writes',
})
