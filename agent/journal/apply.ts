import type { Change, ChangeReport } from '../../protocol/change.ts'
import { sha256 } from '../../protocol/data.ts'
import { toErrorData } from '../../protocol/errors.ts'
import type { Machine } from '../host/host.ts'
import { withoutQuery } from '../host/web.ts'
import type { Intent, Journal } from './journal.ts'
import { bytesOf } from './kinds/files.ts'
import { kindOf } from './kinds/index.ts'

export async function describeChange(change: Change, machine: Machine, withDiff = false): Promise<ChangeReport> {
  const kind = kindOf(change)
  kind.check?.(change, machine)
  const irreversible = kind.undo === 'irreversible' || kind.irreversible?.(change, machine)
  return {
    kind: change.kind,
    summary: kind.summary(change),
    why: change.why,
    diff: withDiff && !change.secret ? await kind.diff?.(change, machine) : undefined,
    temporary: change.temporary,
    irreversible: irreversible || undefined,
  }
}

/** Records the intent and the prior state, acts, and records the outcome. */
export async function applyChange(
  change: Change,
  machine: Machine,
  journal: Journal,
  about: Pick<Intent, 'step' | 'user' | 'report'>,
): Promise<unknown> {
  const kind = kindOf(change)
  // A record that nobody will undo needs no journal, and a lease's renewals would fill it.
  if (change.bookkeeping && !change.temporary) return kind.apply(change, machine)
  const id = journal.intend({
    ...about,
    report: { ...about.report, diff: undefined },
    change: withoutBulk(change),
    digest: digestOf(change),
    before: await kind.observe?.(change, machine),
    ...(await wayBack(change, machine, journal)),
  })
  let value: unknown
  try {
    value = await kind.apply(change, machine)
  } catch (error) {
    journal.conclude(id, { error: toErrorData(error) })
    throw error
  }
  journal.conclude(id, { value, after: await kind.observe?.(change, machine) })
  return value
}

export function digestOf(change: Change): string {
  return sha256(JSON.stringify(change.kind === 'command' ? change.argv : withoutBulk(change)))
}

async function wayBack(
  change: Change,
  machine: Machine,
  journal: Journal,
): Promise<Pick<Intent, 'inverse' | 'replay'>> {
  const kind = kindOf(change)
  if (kind.replayed?.(change)) return { replay: change }
  if (kind.undo === 'irreversible') return {}
  if (kind.undo === 'nothing') return { inverse: [] }
  if ('replay' in kind.undo) return { replay: kind.undo.replay(change) }
  const inverse = await kind.undo.inverse(change, machine, journal.save)
  return { inverse: inverse?.map((step) => (change.secret ? { ...step, secret: true } : step)) }
}

function withoutBulk(change: Change): Change {
  if (change.kind === 'write') return { ...change, content: { saved: sha256(bytesOf(change)) } }
  if (change.kind === 'http') {
    const url = withoutQuery(change.request.url)
    return { ...change, request: { ...change.request, url, headers: {}, body: undefined, whenChallenged: undefined } }
  }
  return change.kind === 'command' ? { ...change, stdin: undefined, env: undefined } : change
}
