import type { ErrorData } from '#lib/errors.ts'
import type { FactName } from '#protocol/health.ts'
import type { ListedBackup } from '../backups/list.ts'
import type { Invocation } from './commands.ts'
import type { ExaminedNode } from './own-check.ts'

/** All that judging needs from the hosts, the clock and this machine. It is plain JSON, so a bundle can hold it. */
export interface Recording {
  /** When the first host was asked, in ISO 8601. */
  made: string
  /** All that were to be examined, in the inventory's order. */
  hosts: ExaminedHost[]
  /** The checks that it was made for. */
  checks: string[]
  /** Those of them that are the user's own. */
  ownChecks: { id: string; digest: string; needs: FactName[] }[]
  /** The facts that the hosts were asked for. */
  asked: FactName[]
  /** The hosts that answered. */
  nodes: ExaminedNode[]
  /** Why the others did not. `aliases` are a host's names and addresses. */
  errors: { host: string; error: ErrorData; aliases: string[] }[]
  /** Of the runs that the facts name and this machine has started, whether each was going on. */
  runs: Record<string, boolean>
  /** This cluster's backups on this machine, newest first. */
  backups: ListedBackup[]
  invocation: Invocation
}

export interface ExaminedHost {
  host: string
  /** The checks that the inventory turns off for it. */
  silenced: string[]
  /** The user's checks whose `hosts` do not include it. */
  outside: string[]
}
