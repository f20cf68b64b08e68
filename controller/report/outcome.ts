import type { Place } from '#lib/errors.ts'
import { count } from '#lib/words.ts'
import type { TaskResult } from '#protocol/messages.ts'
import type { Outcome } from '../model/events.ts'
import { changeLines, type ShownDiffs } from './changes.ts'
import { adviceLines } from './error.ts'
import { isFailure } from './model/status.ts'
import { dim, indent, linesOf, styled, type Line } from './text.ts'

/** Of a failed command's output, without -v. */
const LAST_LINES = 20

export interface OutcomeView {
  check: boolean
  verbosity: number
  /** The result is what was asked for, as in `exec`. */
  wantsResult: boolean
  /** Its command's output has been printed as it came. */
  streamed: boolean
  place?: Place
  shownDiffs: ShownDiffs
}

/** All that there is to say of an outcome besides its status. */
export function detailLines(outcome: Outcome, view: OutcomeView): Line[] {
  const { host, changes, message, unknown, result } = outcome
  const isCommand = typeof result.rc === 'number'
  // In `exec` the command is on the operator's own line, just above.
  const shownChanges = view.wantsResult && isCommand && !view.check ? [] : changes
  const lines = [
    ...changeLines(shownChanges, host, view.shownDiffs),
    ...(unknown ? [unknownLine(unknown)] : []),
    ...(message ? linesOf(message) : []),
  ]
  if (isFailure(outcome)) return [...lines, ...failureLines(outcome, view)]
  if (outcome.status === 'skipped') return lines.length > 0 || !view.wantsResult ? lines : reasonLines(result)
  if (view.wantsResult && isCommand) return [...lines, ...(view.streamed ? [] : commandOutput(result))]
  const wantsAll = view.verbosity >= 2 || (view.wantsResult && lines.length === 0)
  return wantsAll ? [...lines, ...resultLines(result)] : lines
}

export function unknownLine(reason: string): Line {
  return [styled('magenta', '[unknown] '), reason]
}

function failureLines({ error, result, message, ignored }: Outcome, view: OutcomeView): Line[] {
  const cause = error?.message ?? textOf(result.msg)
  const most = view.verbosity > 0 || view.wantsResult ? Infinity : LAST_LINES
  const streams = view.streamed ? [] : (['stdout', 'stderr'] as const)
  return [
    ...(cause && cause !== message ? linesOf(cause, ignored ? undefined : 'red') : []),
    ...(typeof result.rc === 'number' ? [[dim('rc     '), String(result.rc)]] : []),
    ...streams.flatMap((stream) => streamLines(stream, textOf(result[stream]), most)),
    ...(ignored ? [] : adviceLines({ ...error, place: error?.place ?? (view.wantsResult ? undefined : view.place) })),
  ]
}

function streamLines(name: string, text: string, most: number): Line[] {
  const lines = text ? linesOf(text) : []
  const cut = lines.length > most ? [[dim(`… ${count(lines.length - most, 'earlier line')}; -v shows all`)]] : []
  return [...cut, ...lines.slice(-most)].map((line, index) => [dim(`${index === 0 ? name : '      '} │ `), ...line])
}

function commandOutput({ stdout, stderr }: TaskResult): Line[] {
  return [...(stdout ? linesOf(textOf(stdout)) : []), ...streamLines('stderr', textOf(stderr), Infinity)]
}

function reasonLines(result: TaskResult): Line[] {
  const reason = textOf(result.skip_reason ?? result.msg)
  return reason ? linesOf(reason) : []
}

function resultLines({ changed: _changed, failed: _failed, ...values }: TaskResult): Line[] {
  if (Object.keys(values).length === 0) return []
  const brief = JSON.stringify(values)
  return linesOf(brief.length <= 60 ? brief : JSON.stringify(values, null, 2))
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : value === undefined || value === null ? '' : JSON.stringify(value)
}

/** One detail goes beside its head, and more go below it. */
export function underHead(head: Line, details: Line[]): Line[] {
  return details.length === 1 ? [[...head, '  ', ...details[0]!]] : [head, ...indent(details)]
}
