import { isLostHost, toErrorData } from '#lib/errors.ts'
import type { Outcome } from '../../model/events.ts'
import type { Task } from '../../playbook/model.ts'
import type { Turn } from './state.ts'

const HIDDEN = "the output has been hidden due to the fact that 'no_log: true' was specified for this result"

/** What a task came to on one host. */
export interface HostResult extends Pick<
  Outcome,
  'status' | 'result' | 'changes' | 'message' | 'error' | 'unknown' | 'delegate' | 'replayed'
> {
  hidden?: boolean
  /** The handlers that it would notify. */
  notify: string[]
  steps: string[]
  failedSteps: string[]
}

/** A result as the readers of events may see it. */
export function outcomeOf(hostResult: HostResult, { task, name, host }: Turn, started: number): Outcome {
  const { hidden, notify, steps, failedSteps, error, ...shown } = hostResult
  const placed = error && { ...error, place: error.place ?? task.place }
  const outcome = {
    host: host.name,
    task: name,
    module: task.spec.name,
    ...shown,
    error: placed,
    milliseconds: Date.now() - started,
  }
  if (!hidden) return outcome
  const isSafe = isLostHost(placed) || placed?.code === 'in-doubt'
  const censored = placed && (isSafe ? placed : { code: placed.code, place: placed.place, message: HIDDEN })
  return {
    ...outcome,
    result: { censored: HIDDEN, changed: shown.result.changed },
    changes: [],
    message: undefined,
    unknown: shown.unknown && HIDDEN,
    error: censored,
  }
}

export function failure(thrown: unknown, { keywords }: Pick<Task, 'keywords'>): HostResult {
  const error = toErrorData(thrown)
  const result = { changed: false, failed: true, msg: error.message }
  return { ...nothing(), status: 'failed', result, error, hidden: Boolean(keywords.noLog) }
}

export function skipped(condition: unknown): HostResult {
  const result = {
    changed: false,
    skipped: true,
    skip_reason: 'Conditional result was False',
    false_condition: condition,
  }
  return { ...nothing(), status: 'skipped', result }
}

export function nothing(): Pick<HostResult, 'changes' | 'notify' | 'steps' | 'failedSteps'> {
  return { changes: [], notify: [], steps: [], failedSteps: [] }
}

/** The result of a loop, from those of its items. */
export function combine(items: HostResult[]): HostResult {
  const first = (status: HostResult['status']) => items.find((item) => item.status === status)
  const worst =
    first('unreachable') ?? items.findLast(({ status }) => status === 'failed') ?? first('changed') ?? first('ok')
  const status = worst?.status ?? 'skipped'
  const results = items.map(({ result }) => result)
  const whole = {
    unreachable: { unreachable: true, msg: worst?.error?.message },
    failed: { failed: true, msg: 'One or more items failed' },
    skipped: items.length > 0 ? { msg: 'All items skipped' } : { skipped_reason: 'No items in the list' },
    changed: { msg: 'All items completed' },
    ok: { msg: 'All items completed' },
  }[status]
  return {
    status,
    result: { results, changed: results.some(({ changed }) => changed), skipped: status === 'skipped', ...whole },
    changes: [],
    error: worst?.error,
    unknown: items.find(({ unknown }) => unknown)?.unknown,
    hidden: items.some(({ hidden }) => hidden),
    replayed: (items.length > 0 && items.every(({ replayed }) => replayed)) || undefined,
    notify: [...new Set(items.flatMap(({ notify }) => notify))],
    steps: items.flatMap(({ steps }) => steps),
    failedSteps: items.flatMap(({ failedSteps }) => failedSteps),
  }
}
