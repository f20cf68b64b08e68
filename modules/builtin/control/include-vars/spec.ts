import { defaulted, defineSpec, flag, integer, listOf, oneOf, optional, path, text } from '#protocol/spec.ts'

export const includeVars = defineSpec({
  name: 'include_vars',
  about: 'Loads variables from a file, or from the files of a folder, on the controller.',
  freeForm: 'file',
  args: {
    file: optional(path, 'The file, looked for in vars/ too.'),
    dir: optional(path, 'A folder whose files are loaded in alphabetical order.'),
    name: optional(text, 'A variable to put them all under.'),
    hash_behaviour: defaulted(
      oneOf('replace', 'merge'),
      'replace',
      '`merge` keeps the other keys of a mapping that is already set.',
    ),
    depth: defaulted(integer, 0, 'How many levels of `dir` to read; 0 is all.'),
    files_matching: optional(text, 'A pattern that file names must match.'),
    ignore_files: defaulted(listOf(text), [], 'Patterns of file names to leave out.'),
    extensions: defaulted(listOf(text), ['json', 'yaml', 'yml'], 'The endings of variables files.'),
    ignore_unknown_extensions: defaulted(flag, false, 'Skip other files instead of failing.'),
  },
  returns: { ansible_included_var_files: 'The files that were loaded.' },
  sets: 'file',
  rerun: 'always',
  drift: 'nothing',
})
