// Works out the requests of the tasks that a host is likely to meet next, without running them.
import type { Dict } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import { parseArgs, type Spec } from '#protocol/spec.ts'
import type { AgentClient } from '../../agents/client.ts'
import type { Sent } from '../../agents/previews.ts'
import type { ActionReply } from '../../model/action-reply.ts'
import type { Task } from '../../playbook/model.ts'
import { hasTemplate, withoutEffects } from '../../template/index.ts'
import { act } from './act.ts'
import type { Action, ActionContext } from './action.ts'
import { findAction } from './actions.ts'
import { renderArgs } from './arguments.ts'
import { falseCondition } from './keywords.ts'
import { itemsFrom, roundsOf } from './loops.ts'
import { visit, type HostTask, type Item, type Turn } from './state.ts'
import { TaskExecutor } from './step.ts'
import { hostTaskOf } from './task-settings.ts'
import { setUnknown } from './unknown-values.ts'
import { taskScope } from './variables.ts'

const MOST_CHARACTERS = 256 * 1024

/** A task that is refused here is rendered in its turn, and meets its secrets then. */
const rehearsing = <T>(work: () => T) => withoutEffects(work, () => {})

/** The steps up to the first that is not known yet, needs another connection, or is sure to have an effect. */
export async function stepsAfter(current: HostTask, client: AgentClient, most: number): Promise<Sent[]> {
  const steps: Sent[] = []
  if (!mayBeQuiet(current) || isGate(current.task)) return steps
  const items = itemsAfter(current)
  let room = MOST_CHARACTERS
  try {
    while (steps.length < most) {
      const { value: item } = rehearsing(() => items.next())
      const step = item && (await rehearse(item, current, client))
      if (!step || (room -= JSON.stringify(step.request.args).length) < 0) break
      steps.push(step)
    }
  } catch (error) {
    // If the fault is real, the task meets it again in its turn.
    if (!(error instanceof NodemendError)) throw error
  }
  return steps
}

/** Whether a try may have changed, or waited for, something that a later task reads. */
export function mayHaveHadEffect({ hostTask, changedSteps }: TaskExecutor, { error }: ActionReply): boolean {
  const { task, mode } = hostTask
  if (waits(task)) return true
  if (task.spec.isPassive) return false
  return !task.spec.readsAhead || error !== undefined || (mode !== 'check' && changedSteps.length > 0)
}

/** The items whose conditions hold. Whatever a task on the way registers or sets is unknown to those after it. */
function* itemsAfter(current: HostTask): Generator<Item & { turn: Turn }, undefined> {
  const { host, order } = current
  const visitor = { name: host.name, visits: new Map(host.visits) }
  const unknown = { values: {}, templated: false }
  const forget = (name: string | undefined) => name && setUnknown(unknown.values, name, 'its task has not run yet')
  forget(current.task.register)
  for (const { scope, key } of current.laterItems?.() ?? []) {
    const item = { turn: current, scope: scope.with(unknown), key }
    if (!falseCondition(current.task.keywords, item.scope)) yield item
  }
  for (const { node: task, block } of current.block.coming?.(host) ?? []) {
    const scope = taskScope(block, host.name, task).with(unknown)
    const whole = { scope, key: visit(visitor, task.place) }
    forget(task.register)
    if (task.type === 'task' && task.spec.isPassive) {
      const names = task.spec.sets ? Object.keys(task.args) : []
      if (task.argsTemplate || names.some(hasTemplate) || task.failedWhen) return
      names.forEach(forget)
      continue
    }
    const { loop } = task
    for (const item of loop ? itemsFrom(roundsOf({ ...task, loop }, scope) ?? [], 0, whole) : [whole]) {
      if (falseCondition(task.keywords, item.scope)) continue
      if (task.type !== 'task' || !isPlain(task)) return
      yield { turn: { block, task, name: task.name, order, host, otherHosts: [] }, ...item }
      if (isGate(task)) return
    }
  }
}

async function rehearse({ turn, scope, key }: Item & { turn: Turn }, current: HostTask, client: AgentClient) {
  const { checkpoint } = current.run
  const { spec } = turn.task
  const action = await findAction(spec.name)
  return rehearsing(async (): Promise<Sent | undefined> => {
    const hostTask = hostTaskOf(turn, scope, true)
    const executor = new TaskExecutor(hostTask, checkpoint.freshKey(`${key}.1`), false)
    const isAlike = hostTask.mode === current.mode && !hostTask.hidden && mayBeQuiet(hostTask)
    if (!isAlike || executor.route.client !== client || checkpoint.recall(executor.key)) return undefined
    const args = parseArgs(spec, renderArgs(hostTask))
    const call = action ? await firstCall(action, executor, args) : { module: spec.name, args }
    const request = call && rehearsing(() => executor.firstRequest(call.module, call.args))
    // A real run's agent stops at a file that differs, and so needs no content.
    return request && { request, offers: request.mode === 'check' ? executor.offers : undefined }
  })
}

/** The action is left waiting for its reply, and so does nothing more. */
function firstCall(action: Action<Spec>, executor: TaskExecutor, args: Dict) {
  return new Promise<{ module: string; args: Dict } | undefined>((resolve) => {
    const stop = (call?: { module: string; args: Dict }) => new Promise<never>(() => resolve(call))
    const instead: Partial<ActionContext> = {
      call: ({ name }, sent) => stop({ module: name, args: sent as Dict }),
      // Hashing a large file would hold up the task in hand.
      offerFile: () => stop(),
    }
    const ended = act((given, context) => action(given, Object.assign(context, instead)), executor, args)
    void Promise.allSettled([ended]).then(() => resolve(undefined))
  })
}

/** Whether it can end without an effect, on the host whose task it is. */
function mayBeQuiet({ run, task, mode, delegate, async }: HostTask): boolean {
  const { readsAhead } = task.spec
  if (!readsAhead || delegate || async || waits(task)) return false
  // A task's own `check_mode: true` in a real run has an overlay to itself.
  if (mode === 'check') return run.settings.check || run.preview !== undefined
  return mode === 'apply' && (readsAhead === true || readsAhead(task.args))
}

function isPlain({ keywords, fault, callOf }: Task): boolean {
  return !fault && !callOf && keywords.runOnce === undefined && keywords.throttle === undefined
}

/** It may be there to keep the tasks after it from running, so their arguments stay on the controller. */
function isGate({ failedWhen, loop }: Task): boolean {
  return (failedWhen !== undefined && !failedWhen.includes(false)) || loop?.breakWhen !== undefined
}

function waits({ retry, loop }: Task): boolean {
  return retry !== undefined || loop?.pause !== undefined
}
