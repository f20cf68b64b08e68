import type { AgentChannel, AgentStart } from './bootstrap/start-agent.ts'
import type { Trust } from './host-keys/trust.ts'
import type { Exec } from './shell/shell.ts'

/** One open way to a host. Its failures are `unreachable`, `host-key`, `authentication`, `sudo` and `agent-start`. */
export interface Connection {
  /** Runs a command in the login shell, without the agent; through sudo if `user` is given. */
  exec: Exec
  /** Puts the agent in place if need be, and gives its streams from just after the ready marker. */
  startAgent: (options: AgentStart) => Promise<AgentChannel>
  /** Set while the host key is trusted only because known_hosts has it under other names. */
  provisional?: Trust['provisional']
  /** Keeping it open costs only a socket. */
  isDirect?: boolean
  close: () => void
}

export type { ConnectHooks } from './host-keys/trust.ts'
