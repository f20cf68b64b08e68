import { defaulted, defineSpec, optional, required } from '../spec.ts'
import { flag, listOf, path, text } from '../types.ts'

const where = {
  chdir: optional(path, 'The folder to run in.'),
  creates: optional(path, 'Do not run if this path, or a match of this glob, exists.'),
  removes: optional(path, 'Run only if this path, or a match of this glob, exists.'),
}

const streams = {
  stdin: optional(text, 'Text for its standard input.'),
  stdin_add_newline: defaulted(flag, true, 'Add a newline to `stdin`.'),
  strip_empty_ends: defaulted(flag, true, 'Drop the newlines at the end of `stdout` and `stderr`.'),
}

const output = {
  rc: 'The exit status. Any but 0 fails the task.',
  stdout: 'The output; also as the list `stdout_lines`.',
  stderr: 'The error output; also as the list `stderr_lines`.',
}

const timedOutput = { ...output, cmd: 'What was run.', start: 'When it began; also `end` and `delta`.' }

export const command = defineSpec({
  name: 'command',
  about: 'Runs a program without a shell. A preview skips it, unless `creates` or `removes` tells whether it is due.',
  freeForm: 'cmd',
  args: {
    cmd: optional(text, 'The command line, split into words as a shell would.'),
    argv: optional(listOf(text), 'The program and its arguments as a list, in place of `cmd`.'),
    ...where,
    ...streams,
    expand_argument_vars: defaulted(flag, true, 'Expand `$NAME` and a leading `~` in each word.'),
  },
  returns: timedOutput,
})

export const shell = defineSpec({
  name: 'shell',
  about: 'Runs a shell command. A preview skips it, unless `creates` or `removes` tells whether it is due.',
  freeForm: 'cmd',
  args: {
    cmd: required(text, 'The command line.'),
    executable: defaulted(path, '/bin/sh', 'The shell.'),
    ...where,
    ...streams,
  },
  returns: timedOutput,
})

export const raw = defineSpec({
  name: 'raw',
  about: 'Runs a command straight over the connection, without the agent. It takes no lock and leaves no journal.',
  freeForm: 'cmd',
  args: {
    cmd: required(text, 'The command line.'),
    executable: optional(path, 'The shell, in place of the login shell.'),
  },
  returns: output,
})

export const script = defineSpec({
  name: 'script',
  about: 'Runs a script from the controller on the host.',
  freeForm: 'cmd',
  args: {
    cmd: required(text, 'The script, looked up like the source of `copy`, and then its arguments.'),
    executable: optional(text, 'The interpreter, in place of the `#!` line.'),
    ...where,
  },
  returns: output,
})
