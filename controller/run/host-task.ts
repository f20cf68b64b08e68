import { setTimeout as sleep } from 'node:timers/promises'
import { isDict, type Dict } from '../../protocol/data.ts'
import { isError, NodemendError } from '../../protocol/errors.ts'
import type { Loop, Task } from '../playbook/model.ts'
import type { Scope } from '../template/index.ts'
import { asUnknown, mayHaveEnded, weigh } from './doubts.ts'
import { passedOver, withoutRestart } from './drift-course.ts'
import { canRetry, exhausted, isDone, judge } from './judge.ts'
import { falseCondition, flagOf, leniently, notifiedBy, numberOf, textOf } from './keywords.ts'
import { labelOf, roundsOf } from './loops.ts'
import { mayNotBeNotified } from './notifications.ts'
import { perform, type Performed } from './perform.ts'
import { hostState, visit, type Frame, type HostState } from './state.ts'
import { isHarmless, type Job } from './step.ts'
import { asRegistered } from './unknown-values.ts'
import { storeFacts, taskScope } from './variables.ts'
import { combine, failure, outcomeOf, skipped, type Verdict } from './verdict.ts'

export interface Assignment {
  frame: Frame
  task: Task
  name: string
  order: number
  /** Who else gets the facts, under `run_once`. */
  audience: HostState[]
}

/** Conditions, loops and retries. What goes wrong is in the verdict. */
export async function runOnHost(assignment: Assignment, host: HostState): Promise<Verdict> {
  const { frame, task } = assignment
  const key = visit(host, task.place)
  const passed = frame.batch.run.isDriftCheck && passedOver(task)
  if (passed) return passed
  let scope: Scope | undefined
  try {
    scope = taskScope(frame, host.name, task)
    const { loop } = task
    return await (loop ? runLoop(assignment, loop, host, scope, key) : runItem(assignment, host, scope, key))
  } catch (error) {
    // A loop's list need not be known if `when` is false.
    const unmet = isError(error, 'unknown-value') && leniently(() => scope && falseCondition(task.keywords, scope))
    if (unmet) return skipped(unmet.condition)
    return weigh(failure(error, task), { frame, task, hosts: [host, ...assignment.audience], scope })
  }
}

async function runLoop(
  assignment: Assignment,
  loop: Loop,
  host: HostState,
  scope: Scope,
  key: string,
): Promise<Verdict> {
  const { frame, task } = assignment
  const { emit, operator } = frame.batch.run
  const rounds = roundsOf({ ...task, loop }, scope)
  if (!rounds) return skipped(falseCondition(task.keywords, scope)?.condition)
  const items: Verdict[] = []
  const previous: Dict = {}
  for (const [index, round] of rounds.entries()) {
    if (index > 0 && !items.at(-1)!.replayed) await pause(numberOf(loop.pause, scope, 'pause'), operator.interrupt)
    const started = Date.now()
    const itemScope = scope.with({ values: { ...previous, ...round }, templated: false })
    const item = await runItem(assignment, host, itemScope, `${key}[${index}]`)
    item.result = { ...item.result, ...round }
    items.push(item)
    if (task.register) previous[task.register] = asRegistered(item.result)
    emit({
      type: 'item',
      label: item.hidden ? '(hidden)' : labelOf(loop, itemScope),
      ...outcomeOf(item, assignment, host, started),
    })
    if (item.status === 'unreachable' || item.error?.code === 'in-doubt' || item.error?.code === 'interrupted') break
  }
  return combine(items)
}

async function runItem(assignment: Assignment, host: HostState, scope: Scope, key: string): Promise<Verdict> {
  const { frame, task, audience } = assignment
  const mayNotRun = mayHaveEnded(host, frame.batch) ?? mayNotBeNotified(host, task)
  const tried = await tryItem(assignment, host, scope, key, !mayNotRun).catch((error: unknown) => failure(error, task))
  const verdict = weigh(tried, { frame, task, hosts: [host, ...audience], scope })
  if (mayNotRun && ['changed', 'failed'].includes(verdict.status)) return asUnknown(verdict, mayNotRun)
  return frame.batch.run.isDriftCheck ? withoutRestart(verdict, task, host) : verdict
}

async function tryItem(
  assignment: Assignment,
  host: HostState,
  scope: Scope,
  key: string,
  isDue: boolean,
): Promise<Verdict> {
  const { frame, task, name } = assignment
  const { run } = frame.batch
  const unmet = falseCondition(task.keywords, scope)
  if (unmet) {
    // The condition may be false only because a broken-off run made the change, and that run owes the handlers.
    const notify = (run.owed.size > 0 && leniently(() => notifiedBy(task, scope))) || []
    return { ...skipped(unmet.condition), notify, hidden: Boolean(task.keywords.noLog) }
  }

  const job = jobOf(assignment, host, scope, isDue)
  const tries = task.retry ? 1 + Math.max(0, numberOf(task.retry.retries, scope, 'retries') ?? 3) : 1
  const steps: string[] = []
  for (let attempt = 1; ; attempt++) {
    const performed = await perform(job, `${key}.${attempt}`)
    if (!performed.open) steps.push(performed.key)
    const verdict = judge(job, performed, task.retry && attempt)
    const settled = !task.retry || performed.open || !canRetry(verdict) || isDone(job, verdict)
    if (settled || attempt >= tries) {
      const last = settled ? verdict : exhausted(verdict, attempt)
      takeNote(assignment, job, last, performed)
      return { ...last, steps, failedSteps: last.status === 'failed' && !performed.open ? steps : [] }
    }
    if (performed.replayed) continue
    run.emit({ type: 'retry', host: host.name, task: name, left: tries - attempt })
    await pause(numberOf(task.retry?.delay, scope, 'delay') ?? 5, run.operator.interrupt)
  }
}

function jobOf({ frame, task, name, order }: Assignment, host: HostState, scope: Scope, isDue: boolean): Job {
  const { settings, preview } = frame.batch.run
  const { keywords } = task
  const checkMode = flagOf(keywords.checkMode, scope, 'check_mode')
  const insists = checkMode === false && (isHarmless(task) || (!preview && isDue))
  const mode = settings.check || preview ? (insists ? 'peek' : 'check') : checkMode ? 'check' : 'apply'
  const notify = notifiedBy(task, scope)
  const delegate = textOf(keywords.delegateTo, scope) || undefined
  const hidden = flagOf(keywords.noLog, scope, 'no_log') ?? false
  return { frame, task, name, order, host, scope, mode, notify, delegate, hidden }
}

/** Facts count at once, so that the next item of a loop sees them. */
function takeNote(
  { audience }: Assignment,
  job: Job,
  { status, result }: Verdict,
  { reply, key, open, changedSteps }: Performed,
): void {
  const { frame, task, host, scope, delegate, mode, hidden } = job
  const { run } = frame.batch
  if (status !== 'failed' && isDict(result.ansible_facts)) {
    const toDelegate = delegate && flagOf(task.keywords.delegateFacts, scope, 'delegate_facts')
    for (const owner of toDelegate ? [hostState(run, delegate)] : [host, ...audience])
      storeFacts(owner, task.spec.name, result.ansible_facts)
  }
  if (!hidden) {
    for (const message of reply.warnings ?? []) run.emit({ type: 'warning', host: host.name, message })
    for (const what of reply.unverified ?? []) run.unverified.push({ host: host.name, what })
  }
  if (mode !== 'apply') return
  if (reply.changes?.length || result.changed) run.quietSteps = []
  else if (!open) run.quietSteps.push({ host: host.name, key })
  const real = reply.changes?.some(({ kind, temporary }) => !temporary && (kind !== 'command' || result.changed))
  if (real) run.onChange()
  if (!result.changed && changedSteps.length > 0 && !isHarmless(task)) run.checkpoint.judgeUnchanged(changedSteps)
}

async function pause(seconds: number | undefined, interrupt: AbortSignal): Promise<void> {
  if (seconds) await sleep(seconds * 1000, undefined, { signal: interrupt }).catch(() => {})
  if (seconds && interrupt.aborted) throw new NodemendError('interrupted', 'the task was interrupted')
}
