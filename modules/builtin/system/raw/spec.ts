import { defineSpec, optional, path, required, text } from '#protocol/spec.ts'
import { COMMAND_OUTPUT } from '../arguments.ts'

export const raw = defineSpec({
  name: 'raw',
  about: 'Runs a command straight over the connection, without the agent. It takes no lock and leaves no journal.',
  freeForm: 'cmd',
  args: {
    cmd: required(text, 'The command line.'),
    executable: optional(path, 'The shell, in place of the login shell.'),
  },
  returns: COMMAND_OUTPUT,
  runs: 'command',
  rerun: 'never',
})
