// Runs a module's action, with all that it may ask of the run.
import type { Dict } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import type { Spec } from '#protocol/spec.ts'
import type { ActionReply } from '../../model/action-reply.ts'
import { findSource } from '../../playbook/find-file.ts'
import type { Action, ActionContext } from './action.ts'
import { numberOf } from './keywords.ts'
import type { TaskExecutor } from './step.ts'

export async function act(action: Action<Spec>, executor: TaskExecutor, args: Dict): Promise<ActionReply> {
  const { run, block, task, scope, host, mode } = executor.hostTask
  const seconds = numberOf(task.keywords.timeout, scope, 'timeout')
  const timeout = seconds ? AbortSignal.timeout(seconds * 1000) : undefined
  const orTimeout = (stop: AbortSignal) => (timeout ? AbortSignal.any([stop, timeout]) : stop)
  const signal = orTimeout(run.io.interrupt)
  const context: ActionContext = Object.assign(new WhenAsked(executor, orTimeout), {
    run,
    hostTask: executor.hostTask,
    host: host.name,
    scope,
    inventory: run.inventory,
    check: mode === 'check',
    followsPreviewedChange: host.hasPreviewedChange ?? false,
    ask: run.preview ? undefined : run.io.ask,
    signal,
    call: ({ name }, sent, options) => executor.callForAction(name, sent, options) as never,
    readOn: (name, spec, sent) => executor.routeTo(name).client.read(spec, sent),
    clientFor: (name) => executor.routeTo(name).client,
    offer: (bytes) => executor.offers.add(bytes),
    offerFile: (path) => executor.offers.addFile(path),
    offerRanges: (body, read) => executor.offers.addRanges(body, read),
    findFile: (folder, name) => findSource(scope.searchPath, folder, name, task.place),
    connection: () => executor.connection(),
    disconnect: () => executor.route.client.disconnect(),
    progress: (text, deadline) => run.emit({ type: 'progress', host: host.name, text, deadline }),
    leaveBehind: (key, what) => void (what ? run.left.set(key, { host: host.name, what }) : run.left.delete(key)),
    atBlockEnd(cleanUp) {
      executor.holds = true
      block.cleanupOf(host).cleanUps.push(cleanUp)
    },
  } satisfies Omit<ActionContext, keyof WhenAsked>)
  try {
    return await action(args, context)
  } catch (error) {
    if (error instanceof NodemendError || !signal.aborted) throw error
    if (run.io.interrupt.aborted) throw new NodemendError('interrupted', 'the task was interrupted')
    throw new NodemendError('timeout', `the task did not end within ${seconds} s`)
  }
}

/** What few actions need. An object literal's getters would keep all of a task in memory until a full collection. */
class WhenAsked {
  readonly #executor: TaskExecutor
  readonly #orTimeout: (stop: AbortSignal) => AbortSignal

  constructor(executor: TaskExecutor, orTimeout: (stop: AbortSignal) => AbortSignal) {
    this.#executor = executor
    this.#orTimeout = orTimeout
  }

  get worker() {
    return this.#executor.route.host
  }

  get workerScope() {
    return this.#executor.route.scope
  }

  get cut() {
    return this.#orTimeout(this.#executor.hostTask.run.io.cut ?? new AbortController().signal)
  }

  get live() {
    return !this.#executor.route.client.target.root
  }

  get becomeUser() {
    return this.#executor.route.user
  }
}
