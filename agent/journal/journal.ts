import { randomUUID } from 'node:crypto'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Change, ChangeReport } from '../../protocol/change.ts'
import { sha256 } from '../../protocol/data.ts'
import { NodemendError, type ErrorData } from '../../protocol/errors.ts'
import type { Step, TaskReply } from '../../protocol/messages.ts'
import { listIfThere, LogWriter, readIfThere, readLog, replaceFile } from '../../protocol/stored.ts'
import type { Observed } from './kinds/kind.ts'

const FORMAT = 1
/** Finished runs that are kept. Those that left nothing to undo count apart, so that they push out no backup. */
const RETENTION = { changed: 50, unchanged: 5 }

export interface Intent {
  id: string
  step: Pick<Step, 'key' | 'name' | 'order' | 'block' | 'harmless'>
  /** The user that the task asked for. */
  user?: string
  /** Without bulk: a file's content is only its hash, and a command has no input or environment. */
  change: Change
  /** Of the whole change, to know it when the step is planned again. */
  digest: string
  report: ChangeReport
  /** Neither of these means that there is no way back. */
  inverse?: Change[]
  replay?: Change
  before?: Observed
}

/** An intent, and what became of it. */
export interface Entry extends Intent {
  outcome?: { value?: unknown; error?: ErrorData; after?: Observed }
  undone?: boolean
}

type JournalRecord =
  | { intent: Intent }
  | { of: string; outcome: NonNullable<Entry['outcome']> }
  | { of: string; undone: true }
  | { step: string; reply: TaskReply }

/** One run's record on this host, in runs/ID/. Nothing is created until there is something to record. */
export class Journal {
  readonly found: boolean
  readonly #dir: string
  readonly #entries = new Map<string, Entry>()
  readonly #byStep = new Map<string, { entry: Entry; position: number }[]>()
  readonly #replies = new Map<string, TaskReply>()
  #log: LogWriter<JournalRecord> | undefined

  constructor(statePath: string, runId: string) {
    if (!/^\w[\w.-]*$/.test(runId)) throw new NodemendError('protocol', `${JSON.stringify(runId)} is no run id`)
    this.#dir = join(statePath, 'runs', runId)
    const records = readLog<JournalRecord>(join(this.#dir, 'journal.jsonl'), FORMAT)
    this.found = records !== undefined
    for (const record of records ?? []) this.#take(record)
  }

  /** Oldest first. */
  get entries(): Entry[] {
    return [...this.#entries.values()]
  }

  /** Oldest first. */
  entriesOf(keys: string[]): Entry[] {
    return keys
      .flatMap((key) => this.#byStep.get(key) ?? [])
      .sort((a, b) => a.position - b.position)
      .map(({ entry }) => entry)
  }

  replyOf(key: string): TaskReply | undefined {
    return this.#replies.get(key)
  }

  /** On the disk before the change begins. */
  intend(intent: Omit<Intent, 'id'>): string {
    const id = randomUUID()
    this.#append({ intent: { id, ...intent } }, true)
    return id
  }

  conclude(id: string, outcome: NonNullable<Entry['outcome']>): void {
    // Other changes can be read off the host again; a command's outcome cannot.
    this.#append({ of: id, outcome }, this.#entries.get(id)?.change.kind === 'command')
  }

  markUndone(id: string): void {
    this.#append({ of: id, undone: true }, true)
  }

  recordReply(step: string, reply: TaskReply): void {
    this.#append({
      step,
      reply: { ...reply, changes: reply.changes.map((change) => ({ ...change, diff: undefined })) },
    })
  }

  save = (bytes: Uint8Array): { saved: string } => {
    const saved = sha256(bytes)
    const path = join(this.#dir, 'saved', saved)
    if (!existsSync(path)) replaceFile(path, bytes)
    return { saved }
  }

  /** The change with its saved content read back. */
  load(change: Change): Change {
    if (change.kind !== 'write' || typeof change.content === 'string' || !('saved' in change.content)) return change
    const path = join(this.#dir, 'saved', change.content.saved)
    const content = existsSync(path) ? readFileSync(path) : undefined
    if (content && sha256(content) === change.content.saved) return { ...change, content }
    throw new NodemendError('irreversible', `the saved copy of ${change.path} is missing or damaged`, {
      place: { file: path },
      hint: 'Restore that file by hand.',
    })
  }

  /** Lets retention drop the run, and drops the oldest that it no longer covers. */
  finish(): void {
    if (this.#entries.size === 0) return
    const changed = this.entries.some(
      ({ step, change }) => !change.bookkeeping && !(step.harmless && change.kind === 'command'),
    )
    replaceFile(join(this.#dir, 'finished'), changed ? 'changed' : 'unchanged')
    const runs = join(this.#dir, '..')
    const marks = listIfThere(runs).map((id) => ({ id, mark: readIfThere(join(runs, id, 'finished')) }))
    for (const [kind, kept] of Object.entries(RETENTION)) {
      const expired = marks.filter(({ mark }) => mark === kind).slice(0, -kept)
      for (const { id } of expired) rmSync(join(runs, id), { recursive: true, force: true })
    }
  }

  #append(record: JournalRecord, sync = false): void {
    this.#log ??= new LogWriter(join(this.#dir, 'journal.jsonl'), FORMAT)
    if ('intent' in record) rmSync(join(this.#dir, 'finished'), { force: true })
    this.#log.append(record, { sync })
    // Through JSON, so that an entry is the same whether it was just made or read back.
    this.#take(JSON.parse(JSON.stringify(record)) as JournalRecord)
  }

  #take(record: JournalRecord): void {
    if ('intent' in record) {
      const { intent } = record
      this.#entries.set(intent.id, intent)
      const placed = { entry: intent, position: this.#entries.size }
      if (!this.#byStep.get(intent.step.key)?.push(placed)) this.#byStep.set(intent.step.key, [placed])
    } else if ('reply' in record) this.#replies.set(record.step, record.reply)
    else
      Object.assign(
        this.#entries.get(record.of) ?? {},
        'outcome' in record ? { outcome: record.outcome } : { undone: true },
      )
  }
}
