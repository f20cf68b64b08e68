import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { isDict, type Dict } from '../../protocol/data.ts'
import { NodemendError, toErrorData } from '../../protocol/errors.ts'
import { parseArgs } from '../../protocol/modules/spec.ts'
import type { ActionReply } from '../actions/action.ts'
import type { ControlContext } from '../actions/control/context.ts'
import { ACTIONS } from '../actions/index.ts'
import { parseKeyValues } from '../files/key-value.ts'
import { findIn } from '../playbook/find-file.ts'
import { readsResult } from '../playbook/model.ts'
import { render } from '../template/index.ts'
import type { Recorded } from './checkpoint.ts'
import { leniently, numberOf } from './keywords.ts'
import { noteGuard } from './note-guard.ts'
import { Attempt, type Job } from './step.ts'
import { hideFileOf, rememberResult } from './task-secrets.ts'

/** These only act on the controller's own state, which a resume has to build again. */
const NEVER_REPLAYED = ['add_host', 'group_by', 'include_vars', 'debug', 'assert', 'trust_host_key']
/** Arguments that are expressions or lazy messages, which their action evaluates. */
const UNRENDERED: Record<string, string[]> = { assert: ['that', 'fail_msg', 'msg', 'success_msg'] }

export interface Performed {
  key: string
  reply: ActionReply
  on: string | undefined
  replayed: boolean
  /** Its end is not known, so a resume must ask the host under the same key. */
  open?: boolean
  changedSteps: string[]
}

/** One try at a job, or what the checkpoint has of it. Only a lost host throws. */
export async function perform(job: Job, baseKey: string): Promise<Performed> {
  const { frame, task, host, hidden } = job
  const { checkpoint, preview } = frame.batch.run
  const key = checkpoint.freshKey(baseKey)
  const recorded = checkpoint.recall(key)
  // What it held was let go when the run broke off, and the rest of its block counts on it.
  const again = recorded?.holds !== undefined && !checkpoint.hasEnded(recorded.holds) && !preview
  const attempt = new Attempt(job, key, again)
  const noteTry = (on: string | undefined) => frame.tries?.forEach((tries) => tries.push({ key, host, on }))
  if (recorded && !again) {
    noteTry(recorded.on)
    return { key, reply: await replay(attempt, recorded), on: recorded.on, replayed: true, changedSteps: [] }
  }

  const reply = await execute(attempt)
  noteTry(attempt.on)
  const open = isOpen(reply)
  if (!NEVER_REPLAYED.includes(task.spec.name) && !open) {
    const seen = readsResult(task) || Boolean(reply.result?.ansible_facts)
    const holds = attempt.holds ? frame.holdings(host).id : undefined
    // raw leaves no journal to ask again, so its result stays masked rather than the command running twice.
    checkpoint.record({ key, reply, on: attempt.on, holds }, { needed: seen && task.spec.name !== 'raw', hidden })
  }
  return { key, reply, on: attempt.on, replayed: false, open, changedSteps: attempt.changedSteps }
}

export function isLostHost(error: { code: string } | undefined): boolean {
  return ['unreachable', 'host-key', 'authentication'].includes(error?.code ?? '')
}

function isOpen({ error, result }: ActionReply): boolean {
  if (!error) return false
  // These may have struck on the way back to a step that the host has already done.
  const unanswered = !result && ['protocol', 'locked', 'agent-start', 'sudo'].includes(error.code)
  return unanswered || isLostHost(error) || ['in-doubt', 'interrupted', 'needs-yes'].includes(error.code)
}

async function replay(attempt: Attempt, { key, reply, on, withheld }: Recorded): Promise<ActionReply> {
  const { job } = attempt
  const changed = Boolean(reply.changes?.length)
  if (on && changed && job.mode === 'apply' && job.notify.length > 0) attempt.note(attempt.routeTo(on), reply, true)
  // Its arguments bring secrets to light, which later tasks must mask as well.
  leniently(() => argsOf(job))
  if (!withheld) return reply
  // The host's journal has the result of a step that changed something. Any other is only looked at again.
  const fresh = await execute(changed ? attempt : new Attempt({ ...job, mode: 'check' }, key, false))
  return fresh.error && !reply.error ? fresh : { ...reply, result: { ...fresh.result, changed: reply.result?.changed } }
}

async function execute(attempt: Attempt): Promise<ActionReply> {
  const { task, mode } = attempt.job
  const { name, cluster } = task.spec
  let reply: ActionReply
  let given: Dict | undefined
  try {
    given = renderArgs(attempt.job)
    const args = argsOf(attempt.job, given)
    reply = Object.hasOwn(ACTIONS, name) ? await act(attempt, args) : await attempt.call(name, args, { cluster })
  } catch (error) {
    reply = { error: toErrorData(error) }
  }
  if (Object.hasOwn(ACTIONS, name)) rememberResult(attempt.job, reply.result)
  if (given) noteGuard(attempt.job, given, reply)
  if (mode !== 'check' || reply.error?.code !== 'api-unreachable') return reply
  return { changes: reply.changes, result: { changed: false, skipped: true }, unknown: reply.error.message }
}

function argsOf(job: Job, given = renderArgs(job)): Dict {
  const args = parseArgs(job.task.spec, given)
  if (job.hidden) hideFileOf(job.task, args)
  return args
}

function renderArgs({ task, scope }: Job): Dict {
  const lazy = UNRENDERED[task.spec.name]
  const entries = Object.entries(task.args)
  const kept = Object.fromEntries(entries.filter(([name]) => lazy?.includes(name)))
  const args = render(
    lazy ? Object.fromEntries(entries.filter(([name]) => !lazy.includes(name))) : task.args,
    scope,
  ) as Dict
  if (task.argsTemplate === undefined) return { ...args, ...kept }
  const more = render(task.argsTemplate, scope) ?? {}
  const given = typeof more === 'string' ? parseKeyValues(more).values : more
  if (isDict(given)) return { ...given, ...args, ...kept }
  throw new NodemendError('invalid-argument', `${task.argsTemplate} does not give a mapping of arguments`)
}

async function act(attempt: Attempt, args: Dict): Promise<ActionReply> {
  const { frame, task, scope, host, mode } = attempt.job
  const { run } = frame.batch
  const seconds = numberOf(task.keywords.timeout, scope, 'timeout')
  const timeout = seconds ? AbortSignal.timeout(seconds * 1000) : undefined
  const orTimeout = (stop: AbortSignal) => (timeout ? AbortSignal.any([stop, timeout]) : stop)
  const signal = orTimeout(run.operator.interrupt)
  const context: ControlContext = {
    job: attempt.job,
    host: host.name,
    scope,
    inventory: run.inventory,
    check: mode === 'check',
    ask: run.preview ? undefined : run.operator.ask,
    signal,
    get cut() {
      return orTimeout(run.operator.cut ?? new AbortController().signal)
    },
    get live() {
      return !attempt.route.link.target.root
    },
    get becomeUser() {
      return attempt.route.user
    },
    call: (...call) => attempt.callForAction(...call),
    readOn: (name, module, given = {}) => attempt.routeTo(name).link.read(module, given),
    offer: (bytes) => attempt.offer(bytes),
    findFile: (folder, name) => findSource(attempt.job, folder, name),
    connection: () => attempt.connection(),
    disconnect: () => attempt.route.link.disconnect(),
    progress: (text, deadline) => run.emit({ type: 'progress', host: host.name, text, deadline }),
    leaveBehind: (key, what) => void (what ? run.left.set(key, { host: host.name, what }) : run.left.delete(key)),
    atBlockEnd(cleanUp) {
      attempt.holds = true
      frame.holdings(host).cleanUps.push(cleanUp)
    },
  }
  try {
    return await ACTIONS[task.spec.name]!(args as never, context)
  } catch (error) {
    if (error instanceof NodemendError || !signal.aborted) throw error
    if (run.operator.interrupt.aborted) throw new NodemendError('interrupted', 'the task was interrupted')
    throw new NodemendError('timeout', `the task did not end within ${seconds} s`)
  }
}

function findSource({ scope, task }: Job, folder: string, name: string): string {
  const folders = scope.searchPath.flatMap((dir) => [join(dir, folder), dir])
  const paths = folders.map((dir) => resolve(dir, name.replace(/^~(?=\/)/, homedir())))
  return paths.find((path) => existsSync(path)) ?? findIn(folders, name, 'source file', task.place)
}
