import type { ChangeReport } from '../../protocol/change.ts'
import { isDict } from '../../protocol/data.ts'
import { fromErrorData, NodemendError, toErrorData } from '../../protocol/errors.ts'
import type { AbortReply, TaskReply, UndoPlan } from '../../protocol/messages.ts'
import type { Notify } from '../../protocol/peer.ts'
import type { Emit } from '../events.ts'

const LONGEST_HELD_OUTPUT = 64 * 1024
const DEEPEST_REPLY = 200

// A host that answers nonsense fails alone, here, and not in some reader of its events.

export function checkedReply(reply: TaskReply): TaskReply {
  requireShape(
    isDict(reply) &&
      isDict(reply.result) &&
      isShallow(reply, DEEPEST_REPLY) &&
      areReports(reply.changes) &&
      isText(reply.unknown ?? '') &&
      [reply.warnings, reply.unverified, reply.owed].every((texts) => isListOf(texts ?? [], isText)) &&
      (reply.error === undefined || isDict(reply.error)),
  )
  return reply.error ? { ...reply, error: toErrorData(fromErrorData(reply.error)) } : reply
}

export function checkedReports(reports: ChangeReport[]): ChangeReport[] {
  requireShape(areReports(reports))
  return reports
}

export function checkedAbortReply(reply: AbortReply): AbortReply {
  requireShape(
    isDict(reply) && [reply.cleared, reply.left, reply.warnings ?? []].every((texts) => isListOf(texts, isText)),
  )
  return reply
}

export function checkedUndoPlan(plan: UndoPlan): UndoPlan {
  const isStep = (step: unknown) =>
    isDict(step) && isText(step.key) && isText(step.name) && typeof step.order === 'number' && areReports(step.changes)
  requireShape(
    isDict(plan) &&
      isListOf(plan.recorded, isText) &&
      [plan.steps, plan.replays].every((steps) => isListOf(steps, isStep)) &&
      isListOf(plan.refusals, isDict),
  )
  return { ...plan, refusals: plan.refusals.map((refusal) => toErrorData(fromErrorData(refusal))) }
}

/** Turns an agent's notices into events. Output goes by whole lines and whole keys, so that no secret is cut in two. */
export function noticesAsEvents(emit: Emit, host: string): { notify: Notify; flush: () => void } {
  const held = { stdout: '', stderr: '' }
  const pass = (stream: keyof typeof held, length: number) => {
    if (length > 0) emit({ type: 'output', host, stream, text: held[stream].slice(0, length) })
    held[stream] = held[stream].slice(length)
  }
  const notify: Notify = (notice) => {
    if (notice.type !== 'output') {
      const left = notice.millisecondsLeft
      const deadline = typeof left === 'number' ? Date.now() + left : undefined
      return emit({ type: 'progress', host, text: String(notice.text), deadline })
    }
    const stream = notice.stream === 'stderr' ? 'stderr' : 'stdout'
    const text = (held[stream] += String(notice.text))
    const begin = text.lastIndexOf('-----BEGIN ')
    const whole = begin > text.lastIndexOf('-----END ') ? begin : text.length
    pass(stream, text.length > LONGEST_HELD_OUTPUT ? text.length : text.slice(0, whole).lastIndexOf('\n') + 1)
  }
  const flush = () => {
    pass('stdout', held.stdout.length)
    pass('stderr', held.stderr.length)
  }
  return { notify, flush }
}

function requireShape(valid: boolean): void {
  if (!valid) throw new NodemendError('protocol', 'the agent sent a reply of the wrong shape')
}

function areReports(value: unknown): boolean {
  const isDiff = (diff: unknown) => isDict(diff) && [diff.label, diff.before, diff.after].every(isText)
  const isReport = (change: unknown) =>
    isDict(change) &&
    isText(change.summary) &&
    isText(change.why ?? '') &&
    (change.diff === undefined || isDiff(change.diff))
  return isListOf(value, isReport) && isShallow(value, DEEPEST_REPLY)
}

function isShallow(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return true
  return levels > 0 && Object.values(value).every((item) => isShallow(item, levels - 1))
}

function isListOf(value: unknown, isItem: (item: unknown) => boolean): boolean {
  return Array.isArray(value) && value.every(isItem)
}

function isText(value: unknown): boolean {
  return typeof value === 'string'
}
