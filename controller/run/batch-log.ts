import type { Dict } from '../../protocol/data.ts'
import { LogWriter, readLog } from '../../protocol/stored.ts'
import { runPath } from './history.ts'

// How a run took its hosts: in which batches, and behind which gates, drains and waits. A rollback does the same.

const FORMAT = 1

/** A step's `order` tells which batch it was in. A resume starts the same batch again, with a later order. */
export interface BatchStart {
  id: string
  /** The play's place in the playbook. */
  play: number
  name: string
  hosts: string[]
  order: number
}

/** A task that guarded the changes around it. */
export interface Guard {
  module: string
  name: string
  host: string
  args: Dict
  order: number
  /** Before the changes, or else after them. */
  before: boolean
  keywords: { become?: boolean; becomeUser?: string; remoteUser?: string; connection?: string; delegateTo?: string }
}

export type BatchLine =
  | { batch: BatchStart }
  | { guard: Guard }
  /** The `throttle` of a task that changed something. */
  | { throttle: number }
  /** A step that the host's journal must have. */
  | { changed: { host: string; key: string } }
  /** Written by a rollback, which has begun on a batch and then seen it through its waits. */
  | { undoing: string }
  | { undone: string }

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
  return readLog<BatchLine>(batchLogPath(runId), FORMAT) ?? []
}

function batchLogPath(runId: string): string {
  return runPath(runId, 'batches.jsonl')
}
