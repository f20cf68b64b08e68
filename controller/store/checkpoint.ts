import * as z from 'zod/mini'
import type { Dict } from '#lib/data.ts'
import { LogWriter, readLog } from '#lib/stored.ts'
import type { ActionReply } from '../model/action-reply.ts'
import { changeReports, dict, errorData, optionalFlag, optionalText, parserFor, text, texts } from '../model/shapes.ts'
import { mask, maskData } from '../secrets/index.ts'
import { runPath } from './history.ts'
import { MaskLog } from './mask-log.ts'

// `resume` runs the playbook again from the top, and takes each recorded reply in place of the step. Variables,
// handlers, blocks and batches then come out as they were, with no state of their own to store.

const FORMAT = 1

const reply: z.ZodMiniType<ActionReply> = z.partial(
  z.object({ result: dict, changes: changeReports, error: errorData, unverified: texts }),
)

const recordedStep = z.object({
  key: text,
  reply,
  /** The host that did the work. */
  on: optionalText,
  /** The result held a secret and is stored masked, so it has to be asked for again. */
  withheld: optionalFlag,
  /** It holds something until this block ends, such as a cordon or a lock. */
  holds: optionalText,
})

/** A host whose journal may have something of the run, and how to reach that journal again. */
const touchedHost = z.object({
  host: text,
  asRoot: z.boolean(),
  /** Connection variables that came from the playbook, not from the inventory. */
  vars: dict,
  remoteUser: optionalText,
  connection: optionalText,
})

const checkpointLine = z.union([
  recordedStep,
  z.strictObject({ touched: touchedHost }),
  z.strictObject({ ended: text }),
  // Steps that failed for good, or only ran because of that. They run afresh, under new keys.
  z.strictObject({ spent: texts }),
  // Steps whose commands changed nothing, according to `changed_when`.
  z.strictObject({ unchanged: texts }),
])

export type Recorded = z.infer<typeof recordedStep>
export type Touched = z.infer<typeof touchedHost>
type Line = z.infer<typeof checkpointLine>

export class Checkpoint {
  readonly touched = new Map<string, Touched>()
  readonly unchanged: string[] = []
  readonly masks: MaskLog | undefined
  readonly #recorded = new Map<string, Recorded>()
  readonly #ended = new Set<string>()
  readonly #spent = new Set<string>()
  readonly #path: string | undefined
  #log: LogWriter<Line> | undefined
  /** This process's own replies, secrets included, for the preview that `confirm` makes. */
  #recent: Map<string, Recorded> | undefined

  /** Without an id nothing is stored, as in a check. */
  constructor(runId?: string) {
    this.#path = runId && runPath(runId, 'checkpoint.jsonl')
    for (const line of (this.#path && readLog(this.#path, FORMAT, parserFor(checkpointLine))) || []) this.#take(line)
    this.masks = runId === undefined ? undefined : new MaskLog(runId, this.touched.size > 0)
  }

  get recorded(): Recorded[] {
    return [...this.#recorded.values()]
  }

  freshKey(key: string): string {
    return this.#spent.has(key) ? this.freshKey(`${key}~`) : key
  }

  recall(key: string): Recorded | undefined {
    return this.#recorded.get(key)
  }

  hasEnded(block: string): boolean {
    return this.#ended.has(block)
  }

  /** `needed` says that later tasks can see the result; `hidden` that all of it is secret. */
  record(entry: Recorded, { needed, hidden }: { needed: boolean; hidden: boolean }): void {
    this.#recent?.set(entry.key, { ...entry, holds: undefined })
    if (!this.#path) return
    const { changes = [], error, unverified } = entry.reply
    const result: Dict = entry.reply.result ?? {}
    const { changed, failed, skipped, rc } = result
    const safe = hidden ? { changed, failed, skipped, rc } : maskData(result)
    const reports = changes.map((change) => ({ ...change, diff: undefined }))
    const rest = hidden
      ? {
          changes: reports.map(({ kind, temporary }) => ({ kind, temporary, summary: kind })),
          error: error && { code: error.code, message: 'no_log' },
        }
      : mask({ changes: reports, error, unverified })
    this.#write({ ...entry, reply: { result: safe, ...rest }, withheld: (needed && safe !== result) || undefined })
  }

  touch(touched: Touched): void {
    this.#note({ touched }, true)
  }

  endBlock(block: string): void {
    this.#note({ ended: block })
  }

  expire(keys: string[]): void {
    if (keys.length > 0) this.#write({ spent: keys })
  }

  markUnchanged(keys: string[]): void {
    this.#note({ unchanged: keys })
  }

  keepRecent(): void {
    this.#recent = new Map()
  }

  /** A checkpoint that replays the run up to here and stores nothing. */
  fork(): Checkpoint {
    const fork = new Checkpoint()
    for (const key of this.#spent) fork.#spent.add(key)
    for (const [key, entry] of [...this.#recorded, ...(this.#recent ?? [])]) fork.#recorded.set(key, entry)
    this.#recent = undefined
    return fork
  }

  close(): void {
    this.#log?.close()
    this.masks?.close()
  }

  #note(line: Line, sync = false): void {
    this.#take(line)
    this.#write(line, sync)
  }

  #write(line: Line, sync = false): void {
    if (this.#path) (this.#log ??= new LogWriter(this.#path, FORMAT)).append(line, { sync })
  }

  #take(line: Line): void {
    if ('key' in line) this.#recorded.set(line.key, line)
    else if ('touched' in line) this.touched.set(touchKey(line.touched), line.touched)
    else if ('ended' in line) this.#ended.add(line.ended)
    else if ('unchanged' in line) this.unchanged.push(...line.unchanged)
    else for (const key of line.spent) this.#spent.add(key)
  }
}

export function touchKey({ host, asRoot }: Pick<Touched, 'host' | 'asRoot'>): string {
  return `${host} ${asRoot}`
}
