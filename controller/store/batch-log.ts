import * as z from 'zod/mini'
import { LogWriter, readLog } from '#lib/stored.ts'
import { dict, parserFor, text, texts } from '../model/shapes.ts'
import { runPath } from './history.ts'

// How a run took its hosts: in which batches, and behind which gates, drains and waits. A rollback does the same.

const FORMAT = 1

/** A step's `order` tells which batch it was in. A resume starts the same batch again, with a later order. */
const batchStart = z.object({
  id: text,
  /** The play's place in the playbook. */
  play: z.number(),
  name: text,
  hosts: texts,
  order: z.number(),
})

/** A task that guarded the changes around it. */
const guard = z.object({
  module: text,
  name: text,
  host: text,
  args: dict,
  order: z.number(),
  /** Before the changes, or else after them. */
  before: z.boolean(),
  keywords: z.partial(
    z.object({ become: z.boolean(), becomeUser: text, remoteUser: text, connection: text, delegateTo: text }),
  ),
})

const batchLine = z.union([
  z.strictObject({ batch: batchStart }),
  z.strictObject({ guard }),
  // The `throttle` of a task that changed something.
  z.strictObject({ throttle: z.number() }),
  // A step that the host's journal must have.
  z.strictObject({ changed: z.object({ host: text, key: text }) }),
  // Written by a rollback, which has begun on a batch and then seen it through its waits.
  z.strictObject({ undoing: text }),
  z.strictObject({ undone: text }),
])

export type BatchStart = z.infer<typeof batchStart>
export type Guard = z.infer<typeof guard>
type BatchLine = z.infer<typeof batchLine>

export class BatchLog {
  readonly #path: string | undefined
  #log: LogWriter<BatchLine> | undefined
  #unwritten: BatchStart | undefined

  /** Without an id nothing is stored, as in a check. */
  constructor(runId?: string) {
    this.#path = runId && batchLogPath(runId)
  }

  begin(batch: BatchStart): void {
    this.#unwritten = batch
  }

  /** A batch is on the disk before any of its steps may change a host. */
  flush(): void {
    const batch = this.#unwritten
    this.#unwritten = undefined
    if (batch) this.write({ batch }, { sync: true })
  }

  write(line: BatchLine, options?: { sync: boolean }): void {
    this.flush()
    if (this.#path) (this.#log ??= new LogWriter(this.#path, FORMAT)).append(line, options)
  }

  close(): void {
    this.#log?.close()
  }
}

export function readBatchLog(runId: string): BatchLine[] {
  return readLog(batchLogPath(runId), FORMAT, parserFor(batchLine)) ?? []
}

function batchLogPath(runId: string): string {
  return runPath(runId, 'batches.jsonl')
}
