import { randomUUID } from 'node:crypto'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Dict } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import { listIfThere, LogWriter, readIfThere, readLog, replaceFile } from '#lib/stored.ts'
import type { Change } from '#protocol/change.ts'
import type { TaskReply } from '#protocol/messages.ts'
import { isSafeRunId } from '#protocol/run-id.ts'
import { parseRecord, type Intent, type JournalRecord, type Outcome } from './records.ts'
import { SavedCopies } from './saved-copies.ts'

const FORMAT = 1
/** Finished runs that are kept. Those that left nothing to undo count apart, so that they push out no backup. */
const RETENTION = { changed: 50, unchanged: 5 }

/** An intent, and what became of it. */
export interface Entry extends Intent {
  outcome?: Outcome
  undone?: boolean
}

/** One run's record on this host, in runs/ID/. Nothing is created until there is something to record. */
export class Journal {
  readonly found: boolean
  readonly copies: SavedCopies
  readonly #dir: string
  readonly #file: string
  readonly #entries = new Map<string, Entry>()
  readonly #byStep = new Map<string, { entry: Entry; position: number }[]>()
  readonly #replies = new Map<string, TaskReply>()
  #log: LogWriter<JournalRecord> | undefined

  constructor(statePath: string, runId: string) {
    if (!isSafeRunId(runId)) throw new NodemendError('protocol', `${JSON.stringify(runId)} is no run id`)
    this.#dir = join(statePath, 'runs', runId)
    this.copies = new SavedCopies(this.#dir)
    this.#file = join(this.#dir, 'journal.jsonl')
    const records = readLog(this.#file, FORMAT, (record) => parseRecord(record, this.#file))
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

  conclude(id: string, outcome: Outcome): void {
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

  /** An inverse, ready to apply. */
  async load(change: Change): Promise<Change> {
    // A folder that the run went on to remove is a new one when the rollback has brought it back.
    if (change.kind === 'move' && this.#restores(change.path)) return { ...change, identity: undefined }
    return this.copies.load(change)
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

  #restores(folder: string): boolean {
    return this.entries.some(({ inverse }) => inverse?.some((step) => step.kind === 'mkdir' && step.path === folder))
  }

  #append(record: JournalRecord, sync = false): void {
    // Through JSON, so that an entry is the same whether it was just made or read back.
    const stored = parseRecord(JSON.parse(JSON.stringify(record)) as Dict, this.#file)
    if (!stored) throw new NodemendError('bug', 'a record for the journal has a shape that could not be read back')
    this.#log ??= new LogWriter(this.#file, FORMAT)
    if ('intent' in record) rmSync(join(this.#dir, 'finished'), { force: true })
    this.#log.append(record, { sync })
    this.#take(stored)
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
