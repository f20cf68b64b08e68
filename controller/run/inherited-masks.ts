import type { ChangeReport } from '#protocol/change.ts'
import type { RunEvent } from '../model/events.ts'
import type { RunSettings } from '../model/options.ts'
import { MASK, maskSpans, maskText, metUnreadSecrets, type Span } from '../secrets/index.ts'
import { readableRun, readEvents } from '../store/history.ts'
import { readMaskLog } from '../store/mask-log.ts'
import { leniently } from './executor/keywords.ts'
import { withoutDiff } from './executor/task-secrets.ts'
import { MaskedPhrases } from './masked-phrases.ts'
import { provesToHaveNoSecrets } from './secrets-ahead.ts'

/** Hides in a rollback's events what the run that it undoes has hidden. The hosts' journals have it all in clear. */
export class InheritedMasks {
  readonly #hadSecrets: boolean
  /** By host, file and length. */
  readonly #spans = new Map<string, Span[]>()
  /** The texts of the diffs that the run showed, by host and file. */
  readonly #shown = new Map<string, string[]>()
  readonly #phrases = new MaskedPhrases()

  constructor(runId: string, settings: RunSettings) {
    const record = readableRun(runId)
    // The rollback can do without a file that is damaged. It then shows less.
    const events = leniently(() => readEvents(runId))
    const log = leniently(() => readMaskLog(runId))
    this.#hadSecrets = log
      ? log.secrets
      : !(record && provesToHaveNoSecrets(record, settings) && events && !hidAnything(events))
    // A run without a mask log may itself have shown a secret that no task had read.
    const trustsDiffs = log !== undefined || !metUnreadSecrets()
    for (const { host, label, length, spans } of log?.versions ?? [])
      append(this.#spans, keyOf(host, label, length), spans)
    // A command that a killed run never reported may hold anything.
    if (this.#hadSecrets && record?.status === 'broken-off')
      this.#phrases.addChange({ kind: 'command', summary: `run ${MASK}` })
    for (const event of events ?? []) {
      if (event.type === 'task') this.#phrases.addTask(event.name)
      if (event.type !== 'result' && event.type !== 'item') continue
      for (const { kind, summary, diff } of event.changes) {
        this.#phrases.addChange({ kind, summary })
        if (diff && trustsDiffs)
          append(this.#shown, keyOf(event.delegate ?? event.host, diff.label), [diff.before, diff.after])
      }
    }
  }

  /** What it learns is left for the ordinary masking to hide. */
  apply(event: RunEvent): RunEvent {
    this.#phrases.learnFrom(event)
    if (event.type === 'plan') return { ...event, steps: event.steps.map((step) => this.#screened(step)) }
    return 'changes' in event ? this.#screened(event) : event
  }

  #screened<T extends { host: string; delegate?: string; changes: ChangeReport[] }>(outcome: T): T {
    if (!this.#hadSecrets) return outcome
    const changes = outcome.changes.map((change) => {
      const { diff, kind } = change
      if (!diff || kind === 'attributes') return change
      const [before, after] = [diff.before, diff.after].map((text) =>
        this.#asTheRunSaw(outcome.delegate ?? outcome.host, diff.label, text),
      )
      if (before !== undefined && after !== undefined) return { ...change, diff: { ...diff, before, after } }
      return withoutDiff(change, 'it may hold a secret of the run, at a place that is not known')
    })
    return { ...outcome, changes }
  }

  #asTheRunSaw(host: string, rawLabel: string, text: string): string | undefined {
    if (text === '') return text
    const label = maskText(rawLabel)
    const spans = this.#spans.get(keyOf(host, label, text.length))
    if (spans) return maskSpans(text, spans)
    const shown = this.#shown.get(keyOf(host, label)) ?? []
    if (shown.includes(text)) return text
    // Any that fits is safe, since the run has shown it. The longest is the likeliest to be this version.
    return shown.filter((masked) => fits(text, masked)).sort((a, b) => b.length - a.length)[0]
  }
}

/** Whether masking could have made the one of the other. */
function fits(text: string, masked: string): boolean {
  const [first, ...middle] = masked.split(MASK)
  const last = middle.pop()
  if (last === undefined) return false
  let position = first!.length
  for (const part of middle) {
    const found = text.indexOf(part, position)
    if (found < 0) return false
    position = found + part.length
  }
  return text.startsWith(first!) && text.endsWith(last) && position <= text.length - last.length
}

function hidAnything(events: RunEvent[]): boolean {
  return events.some((event) => JSON.stringify(event).includes(MASK) || ('result' in event && event.result.censored))
}

function keyOf(...parts: (string | number)[]): string {
  return JSON.stringify(parts)
}

function append<T>(lists: Map<string, T[]>, key: string, items: T[]): void {
  lists.set(key, [...(lists.get(key) ?? []), ...items])
}
