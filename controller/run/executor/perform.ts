import type { Dict } from '#lib/data.ts'
import { isLostHost, toErrorData } from '#lib/errors.ts'
import { runModule } from '#protocol/python-module.ts'
import { parseArgs } from '#protocol/spec.ts'
import type { ActionReply } from '../../model/action-reply.ts'
import { readsResult } from '../../playbook/model.ts'
import type { Recorded } from '../../store/checkpoint.ts'
import { act } from './act.ts'
import { findAction } from './actions.ts'
import { renderArgs } from './arguments.ts'
import { leniently } from './keywords.ts'
import { noteGuard, noteWayBack } from './note-guard.ts'
import { mayHaveHadEffect } from './read-ahead.ts'
import type { HostTask } from './state.ts'
import { TaskExecutor } from './step.ts'
import { hideFileOf, rememberResult } from './task-secrets.ts'

export interface Performed {
  key: string
  reply: ActionReply
  on: string | undefined
  replayed: boolean
  /** No reply arrived, so the task may or may not have run. A resume must ask the host under the same key. */
  open?: boolean
  changedSteps: string[]
}

/** One try at a task, or what the checkpoint has of it. Only a lost host throws. */
export async function perform(hostTask: HostTask, baseKey: string): Promise<Performed> {
  const { run, block, task, host, hidden } = hostTask
  const { checkpoint, preview } = run
  const key = checkpoint.freshKey(baseKey)
  const recorded = checkpoint.recall(key)
  // What it held was released when the run broke off, and the rest of its block counts on it.
  const again = recorded?.holds !== undefined && !checkpoint.hasEnded(recorded.holds) && !preview
  const executor = new TaskExecutor(hostTask, key, again)
  const noteTry = (on: string | undefined) => block.tries?.forEach((tries) => tries.push({ key, host, on }))
  if (recorded && !again) {
    noteTry(recorded.on)
    return { key, reply: await replay(executor, recorded), on: recorded.on, replayed: true, changedSteps: [] }
  }

  const reply = await execute(executor)
  noteTry(executor.on)
  if (hostTask.mode === 'check' && (reply.changes?.length || reply.unknown || reply.error?.code === 'unknown-value'))
    host.hasPreviewedChange = true
  const open = isOpen(reply)
  if (task.spec.rerun !== 'always' && !open) {
    const seen = readsResult(task) || Boolean(reply.result?.ansible_facts)
    const holds = executor.holds ? block.cleanupOf(host).id : undefined
    // With no journal to ask again, a result stays masked rather than the command running twice.
    checkpoint.record({ key, reply, on: executor.on, holds }, { needed: seen && task.spec.rerun !== 'never', hidden })
  }
  // A module that crashed reports no change, and yet a rollback must not pass over it.
  const hasCrashed = task.spec.ownCode && !reply.result?.changed && reply.changes?.length
  const changedSteps = hasCrashed ? [] : executor.changedSteps
  return { key, reply, on: executor.on, replayed: false, open, changedSteps }
}

function isOpen({ error, result }: ActionReply): boolean {
  if (!error) return false
  // These may have struck on the way back to a step that the host has already done.
  const unanswered = !result && ['protocol', 'locked', 'agent-start', 'sudo'].includes(error.code)
  return unanswered || isLostHost(error) || ['in-doubt', 'interrupted', 'needs-yes'].includes(error.code)
}

async function replay(executor: TaskExecutor, { key, reply, on, withheld }: Recorded): Promise<ActionReply> {
  const { hostTask } = executor
  const changed = Boolean(reply.changes?.length)
  if (on && changed && hostTask.mode === 'apply' && hostTask.notify.length > 0)
    executor.note(executor.routeTo(on), reply, true)
  // Its arguments bring secrets to light, which later tasks must mask as well.
  leniently(() => argsOf(hostTask))
  if (!withheld) return reply
  // The host's journal has the result of a step that changed something or ran a module's own code. Any other is only looked at again.
  const isJournaled = changed || hostTask.task.spec.ownCode
  const fresh = await execute(isJournaled ? executor : new TaskExecutor({ ...hostTask, mode: 'check' }, key, false))
  return fresh.error && !reply.error ? fresh : { ...reply, result: { ...fresh.result, changed: reply.result?.changed } }
}

async function execute(executor: TaskExecutor): Promise<ActionReply> {
  const { task, mode } = executor.hostTask
  const { name, cluster, ownCode } = task.spec
  const action = await findAction(ownCode ? runModule.name : name)
  let reply: ActionReply
  let given: Dict | undefined
  try {
    given = renderArgs(executor.hostTask)
    const args = argsOf(executor.hostTask, given)
    noteWayBack(executor.hostTask, given)
    reply = action ? await act(action, executor, args) : await executor.call(name, args, { cluster })
  } catch (error) {
    reply = { error: toErrorData(error) }
  }
  if (mayHaveHadEffect(executor, reply)) executor.hostTask.run.pool.noteEffect()
  if (action) rememberResult(executor.hostTask, reply.result)
  if (given) noteGuard(executor.hostTask, given, reply)
  if (mode !== 'check' || reply.error?.code !== 'api-unreachable') return reply
  return { changes: reply.changes, result: { changed: false, skipped: true }, unknown: reply.error.message }
}

function argsOf(hostTask: HostTask, given = renderArgs(hostTask)): Dict {
  const args = parseArgs(hostTask.task.spec, given)
  if (hostTask.hidden) hideFileOf(hostTask.task, args)
  return args
}
