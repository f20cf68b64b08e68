import { sha256 } from '#lib/data.ts'
import { toErrorData } from '#lib/errors.ts'
import type { Change, ChangeReport, FileChange } from '#protocol/change.ts'
import { contentOf } from '../changes/files.ts'
import { withoutQuery } from '../os/web.ts'
import type { WritableHost } from '../os/writable-host.ts'
import { handlerFor } from './handlers.ts'
import type { Journal } from './journal.ts'
import type { Intent } from './records.ts'

export async function describeChange(change: Change, host: WritableHost, withDiff = false): Promise<ChangeReport> {
  const kind = handlerFor(change)
  kind.check?.(change, host)
  const irreversible = kind.undo === 'irreversible' || kind.irreversible?.(change, host)
  return {
    kind: change.kind,
    summary: kind.summary(change),
    why: change.why,
    diff: withDiff && !change.secret ? await kind.diff?.(change, host) : undefined,
    temporary: change.temporary,
    inWords: change.inWords,
    irreversible: irreversible || undefined,
    ...(change.kind === 'unit' && { action: change.action }),
    ...(change.kind === 'remove' && { path: change.path }),
  }
}

/** Records the intent and the prior state, acts, and records the outcome. */
export async function applyChange(
  change: Change,
  host: WritableHost,
  journal: Journal,
  about: Pick<Intent, 'step' | 'user' | 'report'>,
): Promise<unknown> {
  const kind = handlerFor(change)
  // A record that nobody will undo needs no journal, and a lease's renewals would fill it.
  if (change.bookkeeping && !change.temporary) return kind.apply(change, host)
  const id = journal.intend({
    ...about,
    report: { ...about.report, diff: undefined },
    change: withoutBulk(change),
    digest: digestOf(change),
    before: await kind.observe?.(change, host),
    ...(await prepareUndo(change, host, journal)),
  })
  let value: unknown
  try {
    value = await kind.apply(change, host)
  } catch (error) {
    const after = kind.failsHalfway && !host.signal.aborted ? await kind.observe?.(change, host) : undefined
    journal.conclude(id, { error: toErrorData(error), after })
    throw error
  }
  journal.conclude(id, { value, after: await kind.observe?.(change, host) })
  return value
}

export function digestOf(change: Change): string {
  return sha256(JSON.stringify(change.kind === 'command' ? change.argv : withoutBulk(change)))
}

async function prepareUndo(
  change: Change,
  host: WritableHost,
  journal: Journal,
): Promise<Pick<Intent, 'inverse' | 'replay'>> {
  const kind = handlerFor(change)
  if (kind.replayed?.(change)) return { replay: change }
  if (kind.undo === 'irreversible') return {}
  if (kind.undo === 'nothing') return { inverse: [] }
  if ('replay' in kind.undo) return { replay: kind.undo.replay(change) }
  const inverse = await kind.undo.inverse(change, host, journal.copies)
  return { inverse: inverse?.map((step) => (change.secret ? { ...step, secret: true } : step)) }
}

function withoutBulk(whole: Change): Change {
  const change = 'assumes' in whole ? { ...whole, assumes: whole.assumes?.map(withoutBulk) as FileChange[] } : whole
  if (change.kind === 'write') return { ...change, content: { saved: contentOf(change).sha256 } }
  if (change.kind === 'user' && change.to?.password !== undefined) {
    const password = sha256(change.to.password)
    return { ...change, to: { ...change.to, password }, added: change.added && { ...change.added, password } }
  }
  if (change.kind === 'etcd-restore') return { ...change, snapshot: undefined }
  if (change.kind === 'address') return { ...change, files: undefined }
  if (change.kind === 'http') {
    const url = withoutQuery(change.request.url)
    return { ...change, request: { ...change.request, url, headers: {}, body: undefined, whenChallenged: undefined } }
  }
  return change.kind === 'command' ? { ...change, stdin: undefined, env: undefined } : change
}
