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
  flushCache?: boolean
  /** The ansible.cfg that was read. */
  configFile?: string
  plays?: PlayDefaults
  /** When a drift check must be over, in milliseconds since 1970. A host that would hold it up is given up. */
  deadline?: number
  login: Omit<LoginDefaults, 'pinScope'>
}

export const GATHERINGS = ['implicit', 'explicit', 'smart'] as const

/** What ansible.cfg says of how plays run. The bundled repairs follow none of it. */
export interface PlayDefaults {
  gathering?: (typeof GATHERINGS)[number]
  /** An entry lasts for `seconds`, or for ever if that is 0. */
  factCache?: { folder: string; prefix: string; seconds: number }
  injectsFacts?: boolean
  strategy?: string
  forceHandlers?: boolean
  anyErrorsFatal?: boolean
  /** To notify a handler that is not there is an error. */
  needsHandlers?: boolean
  noLog?: boolean
  taskTimeout?: number
  poll?: number
  becomeUser?: string
  /** The variables that a task has unless something sets them. */
  variables?: Record<string, string | undefined>
  /** The connection variables that say how long to wait for a host, unless it has its own. */
  patience?: Record<string, string>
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
  /** The connection variables of a host that has none of its own. */
  variables?: Record<string, string>
  /** An unknown host key is accepted without a question. */
  acceptsNewKeys?: boolean
  /** Host keys are pinned by inventory name within this: the inventory's absolute path. */
  pinScope: string
}
