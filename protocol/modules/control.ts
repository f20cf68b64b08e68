import { defaulted, defineSpec, optional, required, type Spec } from './spec.ts'
import { anything, flag, integer, listOf, number, oneOf, path, text } from './types.ts'

export const debugSpec = defineSpec({
  name: 'debug',
  about: 'Prints a message or the value of an expression.',
  args: {
    msg: optional(anything, 'What to print.'),
    var: optional(text, 'An expression to print, without braces.'),
    verbosity: defaulted(integer, 0, 'The number of -v that it needs.'),
  },
})

export const assertSpec = defineSpec({
  name: 'assert',
  about: 'Fails unless every condition holds.',
  args: {
    that: required(anything, 'A condition, or a list of them.'),
    fail_msg: optional(anything, 'What to say when one does not hold.', ['msg']),
    success_msg: optional(anything, 'What to say when all hold.'),
    quiet: defaulted(flag, false, 'Say nothing when all hold.'),
  },
  returns: { assertion: 'The condition that did not hold.' },
})

export const failSpec = defineSpec({
  name: 'fail',
  about: 'Fails with a message.',
  args: { msg: defaulted(anything, 'Failed as requested from task', 'The message.') },
})

export const setFactSpec = defineSpec({
  name: 'set_fact',
  about: 'Sets variables of the host for the rest of the run. Each argument is one variable.',
  args: { cacheable: defaulted(flag, false, 'Accepted for Ansible. There is no fact cache.') },
  open: true,
})

export const includeVarsSpec = defineSpec({
  name: 'include_vars',
  about: 'Loads variables from a file, or from the files of a folder, on the controller.',
  freeForm: 'file',
  args: {
    file: optional(path, 'The file, looked for in vars/ too.'),
    dir: optional(path, 'A folder whose files are loaded in alphabetical order.'),
    name: optional(text, 'A variable to put them all under.'),
    depth: defaulted(integer, 0, 'How many levels of `dir` to read; 0 is all.'),
    files_matching: optional(text, 'A pattern that file names must match.'),
    ignore_files: defaulted(listOf(text), [], 'Patterns of file names to leave out.'),
    extensions: defaulted(listOf(text), ['json', 'yaml', 'yml'], 'The endings of variables files.'),
    ignore_unknown_extensions: defaulted(flag, false, 'Pass over other files instead of failing.'),
  },
  returns: { ansible_included_var_files: 'The files that were loaded.' },
})

export const addHostSpec = defineSpec({
  name: 'add_host',
  about: 'Adds a host to the inventory for the rest of the run. Other arguments become its variables.',
  args: {
    name: required(text, 'Its name, with a port if need be.', ['host', 'hostname']),
    groups: defaulted(listOf(text), [], 'The groups that it joins.', ['group', 'groupname']),
  },
  open: true,
})

export const groupBySpec = defineSpec({
  name: 'group_by',
  about: 'Puts the host in a group for the rest of the run.',
  args: {
    key: required(text, 'The name of the group.'),
    parents: defaulted(listOf(text), ['all'], 'The groups above it.'),
  },
})

export const metaSpec = defineSpec({
  name: 'meta',
  about: 'Steers the run itself.',
  freeForm: 'action',
  args: {
    action: required(
      oneOf(
        'flush_handlers',
        'end_host',
        'end_batch',
        'end_play',
        'clear_facts',
        'clear_host_errors',
        'reset_connection',
        'noop',
      ),
      'What to do.',
    ),
  },
})

export const pauseSpec = defineSpec({
  name: 'pause',
  about: 'Waits for a time, or for an answer. Without a terminal a prompt is passed over with a warning.',
  args: {
    seconds: optional(number, 'How long to wait.'),
    minutes: optional(number, 'How long to wait.'),
    prompt: optional(text, 'What to ask.'),
    echo: defaulted(flag, true, 'Show what is typed.'),
  },
  returns: { user_input: 'The answer.', delta: 'The seconds that it waited.' },
  guard: (given) => ((given.seconds ?? given.minutes) === undefined ? undefined : { isGeneral: true }),
})

export const confirmSpec = defineSpec({
  name: 'confirm',
  about: 'Shows what the rest of the playbook would change, and asks once. Without a terminal it needs --yes.',
  args: { prompt: defaulted(text, 'Go on?', 'The question.') },
})

export const putBackSpec = defineSpec({
  name: 'put_back',
  about:
    'In a `rescue`, undoes what the tasks of that block changed for this host, repeats their restarts and waits for ' +
    'those. A command is not undone, and is listed as left behind.',
  args: {},
})

export const specs: Spec[] = [
  addHostSpec,
  assertSpec,
  confirmSpec,
  debugSpec,
  failSpec,
  groupBySpec,
  includeVarsSpec,
  metaSpec,
  pauseSpec,
  putBackSpec,
  setFactSpec,
]
