import type { Dict } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import { unlessAborted } from '#lib/stopping.ts'
import type { Step, TaskReply, TaskRequest } from '#protocol/messages.ts'
import { withoutRepeats } from '#protocol/step-key.ts'
import { noticesAsEvents } from '../../agents/replies.ts'
import { Offers } from '../../agents/transfers.ts'
import type { Task } from '../../playbook/model.ts'
import type { Connection } from '../../transport/connection.ts'
import type { CallOptions } from './action.ts'
import { jobToStart } from './async.ts'
import { callCluster } from './control-plane-picker.ts'
import { environmentOf, flagOf, leniently, numberOf } from './keywords.ts'
import { notePending, pendingKey } from './notifications.ts'
import { routeTo, touch, type Route } from './route.ts'
import type { HostTask } from './state.ts'
import { sendMasked } from './task-secrets.ts'

/** One try at a task on one host: the steps that it sends to agents, and what they leave behind. */
export class TaskExecutor {
  readonly hostTask: HostTask
  /** The keys of the steps that changed something. */
  readonly changedSteps: string[] = []
  readonly offers = new Offers()
  /** The host that did the work. */
  on: string | undefined
  /** It holds something until its block ends. */
  holds = false
  readonly key: string
  readonly #again: boolean
  #ownRoute: Route | undefined
  #calls = 0

  constructor(hostTask: HostTask, key: string, again: boolean) {
    this.hostTask = hostTask
    this.key = key
    this.#again = again
  }

  /** An action's calls are recorded one by one, so that a resume finds it where it was: after the reboot, say. */
  async callForAction(module: string, args: Dict, options?: CallOptions): Promise<TaskReply> {
    // The reply is of no use without the file that came with it.
    if (options?.download || options?.unrecorded || options?.afresh) return this.call(module, args, options)
    const { checkpoint } = this.hostTask.run
    const key = this.#nextKey(module, options?.once)
    const recorded = this.#again ? undefined : checkpoint.recall(key)
    if (recorded && !recorded.withheld && !this.holds) {
      this.#calls++
      this.on = recorded.on
      return recorded.reply as TaskReply
    }
    const reply = await this.call(module, args, options)
    if (!this.holds && !options?.cluster && !['in-doubt', 'interrupted'].includes(reply.error?.code ?? ''))
      checkpoint.record({ key, reply, on: this.on }, { needed: true, hidden: this.hostTask.hidden })
    return reply
  }

  async call(module: string, args: Dict, options: CallOptions = {}): Promise<TaskReply> {
    const { run, host, delegate, mode } = this.hostTask
    const key = this.#nextKey(module, options.once)
    this.#calls++
    if (!options.forLock) await run.lock.confirm()
    const send = (route: Route) => this.#send(route, key, module, args, options)
    if (!options.cluster || delegate) return send(this.route)
    return callCluster(run, host.name, mode === 'check', (name) => this.routeTo(name), send)
  }

  /** What its first `call` would send. */
  firstRequest(module: string, args: Dict): TaskRequest {
    return this.#request(this.route, this.#nextKey(module), module, args, { mode: this.hostTask.mode })
  }

  /** After a step it serves to wait for that step's effect, such as a new boot, which a lost lock must not cut short. */
  async connection(): Promise<Connection> {
    if (this.#calls === 0) await this.hostTask.run.lock.confirm()
    return this.route.client.connection()
  }

  get route(): Route {
    return (this.#ownRoute ??= this.routeTo(this.hostTask.delegate ?? this.hostTask.host.name))
  }

  routeTo(name: string): Route {
    const { run, block, task, scope, host } = this.hostTask
    const route = routeTo(name, block, task, scope, name === host.name)
    run.pool.keep(route.client, host)
    return route
  }

  /** A resume marks the key of a task that failed with a tilde, so that its steps run afresh. */
  #nextKey(module: string, once = false): string {
    return `${once ? withoutRepeats(this.key) : this.key}/${module}.${this.#calls}`
  }

  async #send(route: Route, key: string, module: string, args: Dict, options: CallOptions): Promise<TaskReply> {
    const { reconnect = true, forLock, despiteStop, download } = options
    const { run, task, host, hidden } = this.hostTask
    const { client } = route
    const connect = () =>
      despiteStop ? client.connection() : unlessAborted(run.io.interrupt, () => client.connection())
    const distrusted = this.hostTask.mode !== 'check' && (await connect()).provisional !== undefined
    // Taking the lock reports no change, so a preview of it would pass for the real thing.
    if (distrusted && forLock) throw stillProvisional()
    const mode = distrusted ? 'check' : this.hostTask.mode
    if (mode === 'apply') {
      touch(run, route)
      run.batches.flush()
    }
    const request = this.#request(route, key, module, args, { ...options, mode })
    const foresee = distrusted ? undefined : this.hostTask.foresee?.bind(null, client)
    const mayRide = task.spec.gathersFacts && !request.environment && !hidden
    const { notify, flush } = noticesAsEvents(hidden ? () => {} : run.emit, host.name)
    try {
      // A command outside the journal could run twice.
      const reply = await sendMasked(this.hostTask, route.host, request, (sent) =>
        client.task(
          sent,
          { offers: this.offers, download },
          { notify, reconnect: reconnect && mode !== 'unjournaled', foresee, mayRide },
        ),
      )
      if (distrusted && reply.changes.length > 0) throw stillProvisional()
      this.note(route, reply, mode === 'apply' && !forLock)
      if (reply.changes.length > 0) this.changedSteps.push(key)
      if (mode === 'apply' && reply.changes.some(({ temporary }) => !temporary)) this.#noteChange(route.host, key)
      return reply
    } finally {
      flush()
    }
  }

  #request(route: Route, key: string, module: string, args: Dict, options: CallOptions & Pick<TaskRequest, 'mode'>) {
    const { run, block, task, scope, hidden } = this.hostTask
    const { mode, despiteStop, forLock } = options
    const { client } = route
    const request: TaskRequest = {
      run: client.header,
      step: this.#step(key, options),
      module,
      args,
      mode,
      overlay: run.preview,
      user: route.user,
      cwd: client.target.connection === 'local' && !client.target.root ? block.batch.play.dir : undefined,
      environment: environmentOf(task.keywords, scope),
      diff: !hidden && (flagOf(task.keywords.diff, scope, 'diff') ?? run.settings.diff),
      stream: !hidden && (run.io.streams || run.io.verbosity > 0),
      timeout: numberOf(task.keywords.timeout, scope, 'timeout'),
      despiteStop,
      unqueued: forLock,
      job: jobToStart(this.hostTask, this.key),
    }
    // A task's own `check_mode: true` must not show its changes to the next such task of a real run.
    if (mode === 'check' && !run.settings.check && !run.preview) request.overlay = key
    return request
  }

  #noteChange(host: string, key: string): void {
    const { run, task, scope } = this.hostTask
    const throttle = leniently(() => numberOf(task.keywords.throttle, scope, 'throttle'))
    run.batches.write({ changed: { host, key } })
    if (throttle) run.batches.write({ throttle })
  }

  /** Keeps track of what a reply has left on its host. */
  note({ host: on, client }: Route, reply: Partial<TaskReply>, applied: boolean): void {
    const { run, block, host, notify } = this.hostTask
    // A task that has changed its own host is that host's, even if it goes on to the cluster.
    if (this.on !== host.name || this.changedSteps.length === 0) this.on = on
    for (const key of reply.pendingHandlers ?? []) run.inheritedHandlers.set(key, client)
    if (!applied) return
    const changed = Boolean(reply.changes?.length)
    const temporaries = reply.changes?.filter(({ temporary }) => temporary) ?? []
    const { clients } = block.cleanupOf(host)
    // A failure may have come between making a temporary change and reporting it.
    if (reply.error || temporaries.length > 0) clients.set(client, [...(clients.get(client) ?? []), ...temporaries])
    if (temporaries.length > 0) {
      this.holds = true
      // Its lock keeps other runs from undoing the change.
      run.pool.keep(client, block.cleanupOf(host))
    }
    const keys = changed ? notify.map((name) => pendingKey(run, host, name)) : []
    if (keys.length > 0) notePending(block.batch, host, client, keys)
  }

  #step(key: string, { afresh = false }: CallOptions): Step {
    const { run, block, task, host, scope, name, order, notify, hidden } = this.hostTask
    const neverChanged = isNeverChanged(task)
    const inDoubt = run.settings.extraVars.nodemend_in_doubt
    return {
      key,
      name,
      order,
      block: block.cleanupOf(host).id,
      notify: neverChanged || notify.length === 0 ? undefined : notify.map((handler) => pendingKey(run, host, handler)),
      neverChanged,
      redact: hidden ? 'all' : flagOf(task.keywords.diff, scope, 'diff') === false ? 'diff' : undefined,
      again: this.#again || afresh,
      inDoubt: inDoubt === 'retry' || inDoubt === 'done' ? inDoubt : undefined,
    }
  }
}

export function isNeverChanged({ changedWhen }: Task): boolean {
  return changedWhen?.includes(false) ?? false
}

function stillProvisional(): NodemendError {
  const hint = 'Set `previous_ip` for this host, or add its key to known_hosts.'
  const message = 'the host key is only known for another address, so nothing may be changed yet'
  return new NodemendError('host-key', message, { hint })
}
