import { optional, path } from '#protocol/spec.ts'

export const runConditions = {
  chdir: optional(path, 'The folder to run in.'),
  creates: optional(path, 'Do not run if this path, or a match of this glob, exists.'),
  removes: optional(path, 'Run only if this path, or a match of this glob, exists.'),
}

export const COMMAND_OUTPUT = {
  rc: 'The exit status. Any but 0 fails the task.',
  stdout: 'The output; also as the list `stdout_lines`.',
  stderr: 'The error output; also as the list `stderr_lines`.',
}

export const elapsed = 'The seconds that it took.'

export type Conditions = Partial<Record<keyof typeof runConditions, string>>
