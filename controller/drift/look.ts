import type { Emit, Recap } from '../events.ts'
import type { Fleet } from '../run/fleet.ts'
import type { Operator, RunSettings } from '../run/options.ts'
import { emptyRecap } from '../run/state.ts'

/** What the surveys of one check share. */
export interface Look {
  id: string
  settings: RunSettings
  /** It cannot be asked, and its `interrupt` also strikes at the deadline. */
  operator: Operator
  emit: Emit
  fleet: Fleet
  /** Hosts that an earlier survey could not reach. They are not waited for again. */
  lost: Set<string>
  recaps: Map<string, Recap>
  /** Resolves shortly after the deadline, for work that does not heed the interrupt. */
  overdue: Promise<undefined>
}

export function addToRecap({ recaps }: Look, host: string, counts: Partial<Recap>): void {
  const recap = recaps.get(host) ?? emptyRecap()
  for (const [column, amount] of Object.entries(counts)) recap[column as keyof Recap] += amount
  recaps.set(host, recap)
}
