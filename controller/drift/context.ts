import type { ConnectionPool } from '../agents/pool.ts'
import type { Recap } from '../model/events.ts'
import type { RunSettings, UserIO } from '../model/options.ts'
import { emptyRecap } from '../run/executor/state.ts'

/** What the scans of one check share. */
export interface DriftContext {
  id: string
  settings: RunSettings
  /** It cannot be asked, and its `interrupt` also aborts at the deadline. */
  io: UserIO
  pool: ConnectionPool
  /** Hosts that an earlier scan could not reach. They are not waited for again. */
  lost: Set<string>
  /** Hosts that doctor could not read. Nor can their baselines be compared. */
  unread: Set<string>
  recaps: Map<string, Recap>
  /** Resolves shortly after the deadline, for work that does not heed the interrupt. */
  overdue: Promise<undefined>
}

export function addToRecap({ recaps }: DriftContext, host: string, counts: Partial<Recap>): void {
  const recap = recaps.get(host) ?? emptyRecap()
  for (const [column, amount] of Object.entries(counts)) recap[column as keyof Recap] += amount
  recaps.set(host, recap)
}
