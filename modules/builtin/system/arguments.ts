import { oneOf, optional, path } from '#protocol/spec.ts'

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

export const packageState = oneOf('present', 'installed', 'latest', 'absent', 'removed')
export const PACKAGE_OUTPUT = { stdout: 'What the package manager printed, if it ran; also `stderr`.' }

export interface StaleLists {
  /** A preview left out the refresh that the task asks for, so an unknown package may yet turn up. */
  stale?: boolean
}

export type Conditions = Partial<Record<keyof typeof runConditions, string>>
