import { isLostHost, toErrorData, tolerating, type ErrorData } from '#lib/errors.ts'
import type { TaskResult } from '#protocol/messages.ts'
import { isTrue, toText, type Scope } from '../../template/index.ts'
import { nothing, type HostResult } from './host-result.ts'
import { markIfNotRun } from './not-run.ts'
import type { Performed } from './perform.ts'
import type { HostTask } from './state.ts'
import { asRegistered } from './unknown-values.ts'

/** What one try came to, by its reply, `changed_when` and `failed_when`. */
export function evaluateReply(hostTask: HostTask, performed: Performed, attempts: number | undefined): HostResult {
  const { reply, on, replayed } = performed
  const { task, host, delegate, hidden, notify } = hostTask
  const { changes = [], message, error } = reply
  const { result, unknown } = markIfNotRun(hostTask, performed, resultOf(reply, attempts))
  const worker = on ?? delegate
  const base = {
    ...nothing(),
    changes,
    message,
    unknown,
    hidden,
    notify,
    delegate: worker === host.name ? undefined : worker,
    replayed: replayed || undefined,
  }
  if (isLostHost(error))
    return { ...base, status: 'unreachable', error, result: { changed: false, unreachable: true, msg: error!.message } }

  if (result.skipped && !result.failed)
    return { ...base, status: 'skipped', result, message: message ?? (result.skip_reason as string | undefined) }

  const scope = withResult(hostTask, result)
  // A task that never got to run has no result to evaluate.
  const hasResult = reply.result !== undefined && error?.code !== 'in-doubt'
  const holds = (conditions: unknown[]) => conditions.every((condition) => isTrue(condition, scope))
  try {
    if (hasResult && task.changedWhen) result.changed = holds(task.changedWhen)
    if (hasResult && task.failedWhen)
      result.failed = result.failed_when_result = unlessUnknown(() => holds(task.failedWhen!), false)
  } catch (thrown) {
    // The task has run, so its result and its changes still count.
    const fault = toErrorData(thrown)
    return { ...base, status: 'failed', result: { ...result, failed: true, msg: fault.message }, error: fault }
  }
  if (!result.failed) return { ...base, status: result.changed ? 'changed' : 'ok', result }
  return { ...base, status: 'failed', result, error: error ?? errorOf(result) }
}

function resultOf({ result: given, error }: Performed['reply'], attempts: number | undefined): TaskResult {
  const result: TaskResult = {
    changed: false,
    ...(error && { msg: error.message }),
    ...given,
    ...(error && { failed: true }),
  }
  for (const stream of ['stdout', 'stderr']) {
    const text = result[stream]
    if (typeof text === 'string')
      result[`${stream}_lines`] ??= text ? text.replace(/(?:\r\n|\r|\n)$/, '').split(/\r\n|\r|\n/) : []
  }
  result.failed ??= typeof result.rc === 'number' && result.rc !== 0
  if (attempts) result.attempts = attempts
  return result
}

/** A preview shows what a task would change, and takes it to succeed where it cannot tell. */
function unlessUnknown(answer: () => boolean, otherwise: boolean): boolean {
  return tolerating('unknown-value', answer) ?? otherwise
}

function errorOf({ msg, failed_when_result }: TaskResult): ErrorData {
  const said = msg === undefined || msg === '' ? undefined : toText(msg)
  return { code: 'task-failed', message: said ?? (failed_when_result ? '`failed_when` is true' : 'the task failed') }
}

export function canRetry({ status, error }: HostResult): boolean {
  const hopeless = ['invalid-argument', 'undefined-variable', 'unknown-value', 'bug'].includes(error?.code ?? '')
  return status !== 'skipped' && !hopeless
}

export function isDone(hostTask: HostTask, { status, result }: HostResult): boolean {
  const until = hostTask.task.retry?.until ?? []
  return until.length === 0
    ? status !== 'failed'
    : unlessUnknown(() => until.every((condition) => isTrue(condition, withResult(hostTask, result))), true)
}

export function exhausted(hostResult: HostResult, tries: number): HostResult {
  const error = hostResult.error ?? { code: 'task-failed', message: `\`until\` was still false after ${tries} tries` }
  // Ansible counts the retries here, not the tries.
  return {
    ...hostResult,
    status: 'failed',
    error,
    result: { ...hostResult.result, failed: true, attempts: Math.max(tries - 1, 1) },
  }
}

function withResult({ task, scope }: HostTask, result: TaskResult): Scope {
  return task.register ? scope.with({ values: { [task.register]: asRegistered(result) }, templated: false }) : scope
}
