import { existsSync } from 'node:fs'
import * as z from 'zod/mini'
import { LogWriter, readLog } from '#lib/stored.ts'
import type { ChangeReport } from '#protocol/change.ts'
import { parserFor } from '../model/shapes.ts'
import { isHiddenFile } from '../secrets/hidden-files.ts'
import { maskText, metSecrets, secretSpans } from '../secrets/index.ts'
import { runPath } from './history.ts'

// A rollback may have no way to learn a run's secrets, so the run notes where they stood in each file that it changed.
// It notes only positions: neither the text nor a hash of it.

const FORMAT = 1
const FILE = 'masks.jsonl'
/** Texts wait for the run's end, when all its secrets are known. Any beyond this many characters go without a note. */
const MOST_HELD = 64 * 1024 * 1024

/** A version of a file. A rollback refuses a file that has changed since, so the length tells which one it has. */
const version = z.object({
  host: z.string(),
  label: z.string(),
  length: z.number(),
  spans: z.array(z.tuple([z.number(), z.number()])),
})
const maskLine = z.union([version, z.strictObject({ secrets: z.boolean() })])

type Version = z.infer<typeof version>

export class MaskLog {
  readonly #path: string
  /** Earlier steps of the run were taken by a release that kept no such log. */
  readonly #isLate: boolean
  /** By text, which hosts mostly share. */
  readonly #held = new Map<string, Pick<Version, 'host' | 'label'>[]>()
  #heldCharacters = 0
  #log: LogWriter<z.infer<typeof maskLine>> | undefined
  #secrets: boolean | undefined

  constructor(runId: string, isResumed: boolean) {
    this.#path = runPath(runId, FILE)
    this.#isLate = isResumed && !existsSync(this.#path)
  }

  /** So that even a run that is killed has said whether it had secrets. */
  beforeStep(): void {
    const secrets = this.#isLate || metSecrets()
    if (secrets !== this.#secrets) (this.#log ??= new LogWriter(this.#path, FORMAT)).append({ secrets })
    this.#secrets = secrets
  }

  add(host: string, { label, before, after }: NonNullable<ChangeReport['diff']>): void {
    for (const text of [before, after]) {
      if (this.#held.get(text)?.push({ host, label }) || this.#heldCharacters + text.length > MOST_HELD) continue
      this.#held.set(text, [{ host, label }])
      this.#heldCharacters += text.length
    }
  }

  close(): void {
    if (!this.#log) return
    this.beforeStep()
    for (const [text, places] of this.#secrets ? this.#held : []) {
      const spans = secretSpans(text)
      for (const { host, label } of places)
        if (!isHiddenFile(label)) this.#log.append({ host, label: maskText(label), length: text.length, spans })
    }
    this.#log.close()
  }
}

/** Undefined for a run that kept none. */
export function readMaskLog(runId: string): { secrets: boolean; versions: Version[] } | undefined {
  const lines = readLog(runPath(runId, FILE), FORMAT, parserFor(maskLine))
  if (!lines?.length) return undefined
  return {
    secrets: lines.some((line) => 'secrets' in line && line.secrets),
    versions: lines.filter((line) => 'spans' in line),
  }
}
