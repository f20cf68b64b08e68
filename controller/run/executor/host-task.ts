import { isDict, type Dict } from '#lib/data.ts'
import { isError, NodemendError } from '#lib/errors.ts'
import { pause } from '#lib/stopping.ts'
import type { Loop } from '../../playbook/model.ts'
import type { Scope } from '../../template/index.ts'
import { skipInDriftCheck, withoutRestart } from './drift-mode.ts'
import { canRetry, evaluateReply, exhausted, isDone } from './evaluate.ts'
import { combine, failure, outcomeOf, skipped, type HostResult } from './host-result.ts'
import { asJob } from './job-reply.ts'
import { breaksOff, falseCondition, flagOf, leniently, notifiedBy, numberOf, textOf } from './keywords.ts'
import { itemKey, itemsFrom, labelOf, roundsOf } from './loops.ts'
import { mayNotBeNotified } from './notifications.ts'
import { perform, type Performed } from './perform.ts'
import { stepsAfter } from './read-ahead.ts'
import { hostState, isGathering, visit, type HostTask, type Turn } from './state.ts'
import { isNeverChanged } from './step.ts'
import { hostTaskOf } from './task-settings.ts'
import { asUnknown, markIfUnknown, mayHaveEnded } from './unknown-effects.ts'
import { asRegistered } from './unknown-values.ts'
import { storeVariables, taskScope } from './variables.ts'

/** Conditions, loops and retries. What goes wrong is in the result. */
export async function runOnHost(turn: Turn): Promise<HostResult> {
  const { block, task, host } = turn
  const key = visit(host, task.place)
  const passed = block.run.isDriftCheck && skipInDriftCheck(task)
  if (passed) return passed
  let scope: Scope | undefined
  try {
    scope = taskScope(block, host.name, task)
    const { loop } = task
    return await (loop ? runLoop(turn, loop, scope, key) : runItem(turn, scope, key))
  } catch (error) {
    // A loop's list need not be known if `when` is false.
    const unmet = isError(error, 'unknown-value') && leniently(() => scope && falseCondition(task.keywords, scope))
    if (unmet) return skipped(unmet.condition)
    return markIfUnknown(failure(error, task), turn, scope)
  }
}

async function runLoop(turn: Turn, loop: Loop, scope: Scope, key: string): Promise<HostResult> {
  const { block, task } = turn
  const { emit, io } = block.run
  const rounds = roundsOf({ ...task, loop }, scope)
  if (!rounds) return skipped(falseCondition(task.keywords, scope)?.condition)
  const items: HostResult[] = []
  const previous: Dict = {}
  for (const [index, round] of rounds.entries()) {
    if (index > 0 && !items.at(-1)!.replayed) await wait(numberOf(loop.pause, scope, 'pause'), io.interrupt)
    const started = Date.now()
    const itemScope = scope.with({ values: { ...previous, ...round }, templated: false })
    const laterItems = () => itemsFrom(rounds, index + 1, { scope, key })
    const item = await runItem({ ...turn, laterItems }, itemScope, itemKey(key, index))
    item.result = { ...item.result, ...round }
    items.push(item)
    if (task.register) previous[task.register] = asRegistered(item.result)
    emit({
      type: 'item',
      label: item.hidden ? '(hidden)' : labelOf(loop, itemScope),
      ...outcomeOf(item, turn, started),
    })
    if (item.status === 'unreachable' || item.error?.code === 'in-doubt' || item.error?.code === 'interrupted') break
    if (breaksOff(loop, itemScope.with({ values: previous, templated: false }))) break
  }
  return combine(items)
}

async function runItem(turn: Turn, scope: Scope, key: string): Promise<HostResult> {
  const { block, task, host } = turn
  const mayNotRun = mayHaveEnded(host, block.batch) ?? mayNotBeNotified(host, task)
  const tried = await tryItem(turn, scope, key, !mayNotRun).catch((error: unknown) => failure(error, task))
  const hostResult = markIfUnknown(tried, turn, scope)
  if (mayNotRun && ['changed', 'failed'].includes(hostResult.status)) return asUnknown(hostResult, mayNotRun)
  return block.run.isDriftCheck ? withoutRestart(hostResult, task, host) : hostResult
}

async function tryItem(turn: Turn, scope: Scope, key: string, isDue: boolean): Promise<HostResult> {
  const { block, task, name, host } = turn
  const { run } = block
  const unmet = falseCondition(task.keywords, scope)
  if (unmet) {
    // The condition may be false only because a broken-off run made the change, and its handlers are still pending.
    const notify = (run.inheritedHandlers.size > 0 && leniently(() => notifiedBy(task, scope))) || []
    return { ...skipped(unmet.condition), notify, hidden: Boolean(task.keywords.noLog) }
  }
  if (task.fault) throw task.fault
  if (task.callOf) {
    const call = task.callOf(textOf(task.spec.name, scope) ?? '')
    return tryItem({ ...turn, task: { ...task, ...call, callOf: undefined } }, scope, key, isDue)
  }

  const hostTask = hostTaskOf(turn, scope, isDue)
  hostTask.foresee = (client, most) => stepsAfter(hostTask, client, most)
  const tries = task.retry ? 1 + Math.max(0, numberOf(task.retry.retries, scope, 'retries') ?? 3) : 1
  const steps: string[] = []
  for (let attempt = 1; ; attempt++) {
    const performed = asJob(hostTask, await perform(hostTask, `${key}.${attempt}`))
    if (!performed.open) steps.push(performed.key)
    const hostResult = evaluateReply(hostTask, performed, task.retry && attempt)
    const settled = !task.retry || performed.open || !canRetry(hostResult) || isDone(hostTask, hostResult)
    if (settled || attempt >= tries) {
      const last = settled ? hostResult : exhausted(hostResult, attempt)
      noteFacts(hostTask, last, performed, isGathering(task, block.batch.play))
      noteEffects(hostTask, last, performed)
      return { ...last, steps, failedSteps: last.status === 'failed' && !performed.open ? steps : [] }
    }
    if (performed.replayed) continue
    run.emit({ type: 'retry', host: host.name, task: name, left: tries - attempt })
    await wait(numberOf(task.retry?.delay, scope, 'delay') ?? 5, run.io.interrupt)
  }
}

/** Facts count at once, so that the next item of a loop sees them. */
function noteFacts(
  hostTask: HostTask,
  { status, result }: HostResult,
  { replayed }: Performed,
  gathers: boolean,
): void {
  const { run, task, host, otherHosts, scope, delegate, mode, hidden } = hostTask
  const { ansible_facts: facts, _ansible_facts_cacheable: cacheable } = result
  delete result._ansible_facts_cacheable
  if (status === 'failed' || !isDict(facts)) return
  const toDelegate = delegate && flagOf(task.keywords.delegateFacts, scope, 'delegate_facts')
  const areVariables = task.spec.sets === 'arguments' || task.spec.sets === 'file'
  for (const owner of toDelegate ? [hostState(run, delegate)] : [host, ...otherHosts]) {
    if (areVariables) storeVariables(owner, task.spec, facts)
    if (areVariables && !cacheable) continue
    run.facts.add(owner, facts)
    owner.hasFacts ||= gathers
    if (mode === 'apply' && !hidden && !replayed) run.facts.cache(owner.name, facts, gathers)
  }
}

function noteEffects(hostTask: HostTask, { result }: HostResult, performed: Performed): void {
  const { reply, key, open, changedSteps } = performed
  const { run, task, host, mode, hidden } = hostTask
  if (!hidden) {
    for (const message of reply.warnings ?? []) run.emit({ type: 'warning', host: host.name, message })
    for (const what of reply.unverified ?? []) run.unverified.push({ host: host.name, what })
  }
  if (mode !== 'apply') return
  if (reply.changes?.length || result.changed) run.quietSteps = []
  else if (!open) run.quietSteps.push({ host: host.name, key })
  const real = reply.changes?.some(({ kind, temporary }) => !temporary && (kind !== 'command' || result.changed))
  if (real) run.onChange()
  if (!result.changed && changedSteps.length > 0 && !isNeverChanged(task)) run.checkpoint.markUnchanged(changedSteps)
}

async function wait(seconds: number | undefined, interrupt: AbortSignal): Promise<void> {
  if (!seconds) return
  await pause(seconds * 1000, interrupt).catch(() => {
    throw new NodemendError('interrupted', 'the task was interrupted')
  })
}
