import type { Dict } from '#lib/data.ts'
import type { Ask, Emit } from './events.ts'

/** How a run was asked for. Stored with the run, less its secrets, so that `resume` and `rollback` can repeat it. */
export interface RunSettings {
  inventory: string[]
  limit?: string
  extraVars: Dict
  tags: string[]
  skipTags: string[]
  startAtTask?: string
  check: boolean
  diff: boolean
  forks: number
  become?: boolean
  becomeUser?: string
  forceHandlers?: boolean
  /** When a drift check must be over, in milliseconds since 1970. A host that would hold it up is given up. */
  deadline?: number
  login: Omit<LoginDefaults, 'pinScope'>
}

/** The run's side of the terminal. */
export interface UserIO {
  emit: Emit
  ask?: Ask
  /** --yes */
  yes: boolean
  /** The number of -v. From 1 on, command output streams. */
  verbosity: number
  /** It streams without -v too. */
  streams?: boolean
  /** The first Ctrl-C: waits end, the command in hand may finish, and no other task starts. */
  interrupt: AbortSignal
  /** The second: the command in hand is signalled. */
  cut?: AbortSignal
}

/** What the command line and ansible.cfg say. A host's own variables outrank it. */
export interface LoginDefaults {
  user?: string
  password?: string
  becomePassword?: string
  privateKey?: string
  /** local, ssh (ssh2) or openssh. */
  connection?: string
  /** Seconds to wait for a connection. */
  timeout?: number
  /** Host keys are pinned by inventory name within this: the inventory's absolute path. */
  pinScope: string
}
