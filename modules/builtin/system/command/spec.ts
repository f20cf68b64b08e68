import type { Dict } from '#lib/data.ts'
import { defaulted, defineSpec, flag, listOf, optional, path, required, text } from '#protocol/spec.ts'
import { COMMAND_OUTPUT, runConditions } from '../arguments.ts'

const shared = {
  stdin: optional(text, 'Text for its standard input.'),
  stdin_add_newline: defaulted(flag, true, 'Add a newline to `stdin`.'),
  strip_empty_ends: defaulted(flag, true, 'Drop the newlines at the end of `stdout` and `stderr`.'),
  warn: optional(flag, 'It has no effect. Old playbooks use it to silence advice that nodemend never gives.'),
}

const timedOutput = { ...COMMAND_OUTPUT, cmd: 'What was run.', start: 'When it began; also `end` and `delta`.' }

const mayNotBeDue = ({ creates, removes }: Dict) => (creates ?? removes) !== undefined

export const command = defineSpec({
  name: 'command',
  about: 'Runs a program without a shell. A preview skips it, unless `creates` or `removes` tells whether it is due.',
  freeForm: 'cmd',
  args: {
    cmd: optional(text, 'The command line, split into words as a shell would.'),
    argv: optional(listOf(text), 'The program and its arguments as a list, in place of `cmd`.'),
    ...runConditions,
    ...shared,
    expand_argument_vars: defaulted(flag, true, 'Expand `$NAME` and a leading `~` in each word.'),
    executable: optional(text, 'It is ignored with a warning, as in Ansible. Use `shell` to choose a shell.'),
  },
  returns: timedOutput,
  runs: 'command',
  readsAhead: mayNotBeDue,
})

export const shell = defineSpec({
  name: 'shell',
  about: 'Runs a shell command. A preview skips it, unless `creates` or `removes` tells whether it is due.',
  freeForm: 'cmd',
  args: {
    cmd: required(text, 'The command line.'),
    executable: defaulted(path, '/bin/sh', 'The shell.'),
    ...runConditions,
    ...shared,
  },
  returns: timedOutput,
  runs: 'command',
  readsAhead: mayNotBeDue,
})
