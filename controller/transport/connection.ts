import type { Readable, Writable } from 'node:stream'
import type { Ask, Emit } from '../events.ts'

/** One open way to a host. Its failures are `unreachable`, `host-key`, `authentication`, `sudo` and `agent-start`. */
export interface Connection {
  /** Runs a command in the login shell, without the agent; through sudo if `user` is given. */
  exec: (command: string, options?: ExecOptions) => Promise<{ rc: number; stdout: string; stderr: string }>
  /** Puts the agent in place if need be, and gives its streams from just after the ready marker. */
  startAgent: (options: { asRoot: boolean }) => Promise<AgentChannel>
  /** Set while the host key is trusted only because known_hosts has it under other names. */
  provisional?: { knownAs: (address: string) => boolean; pin: () => void }
  close: () => void
}

export interface ExecOptions {
  user?: string
  /** No sudo if the login user owns this folder. */
  unlessOwnerOf?: string
  /** In /bin/sh whatever the login shell is, and without what its rc files print. `user` implies it. */
  posix?: boolean
}

export interface AgentChannel {
  input: Writable
  /** Ends when the agent or the connection does. */
  output: Readable
  /** The end of what the agent wrote to stderr, to explain a crash. */
  stderr: () => string
}

export interface ConnectHooks {
  emit: Emit
  ask?: Ask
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
