import { sha256, type Dict } from '../../protocol/data.ts'
import { NodemendError } from '../../protocol/errors.ts'
import type { Body, Step, TaskReply, TaskRequest } from '../../protocol/messages.ts'
import { withoutRepeats } from '../../protocol/step-key.ts'
import { unlessAborted } from '../../protocol/stopping.ts'
import type { ActionContext } from '../actions/action.ts'
import type { Task } from '../playbook/model.ts'
import type { Scope } from '../template/index.ts'
import type { Connection } from '../transport/connection.ts'
import { callCluster } from './gateway.ts'
import { noteDebts, owedKey } from './notifications.ts'
import { environmentOf, flagOf, leniently, numberOf } from './keywords.ts'
import { noticesAsEvents } from './replies.ts'
import { routeTo, touch, type Route } from './route.ts'
import type { Frame, HostState } from './state.ts'
import { sendDiscreetly } from './task-secrets.ts'

type CallOptions = NonNullable<Parameters<ActionContext['call']>[2]>

/** A task on one host, for one item of its loop. */
export interface Job {
  frame: Frame
  task: Task
  name: string
  host: HostState
  scope: Scope
  delegate: string | undefined
  order: number
  mode: TaskRequest['mode']
  hidden: boolean
  notify: string[]
}

/** One try at a job: the steps that it sends to agents, and what they leave behind. */
export class Attempt {
  readonly job: Job
  /** The keys of the steps that changed something. */
  readonly changedSteps: string[] = []
  /** The host that did the work. */
  on: string | undefined
  /** It holds something until its block ends. */
  holds = false
  readonly #key: string
  readonly #again: boolean
  readonly #offers = new Map<string, Buffer>()
  #ownRoute: Route | undefined
  #calls = 0

  constructor(job: Job, key: string, again: boolean) {
    this.job = job
    this.#key = key
    this.#again = again
  }

  /** An action's calls are recorded one by one, so that a resume finds it where it was: after the reboot, say. */
  async callForAction(...[module, args, options]: Parameters<ActionContext['call']>): Promise<TaskReply> {
    const { checkpoint } = this.job.frame.batch.run
    const key = this.#nextKey(module, options?.once)
    const recorded = this.#again ? undefined : checkpoint.recall(key)
    if (recorded && !recorded.withheld && !this.holds) {
      this.#calls++
      this.on = recorded.on
      return recorded.reply as TaskReply
    }
    const reply = await this.call(module, args, options)
    if (!this.holds && !options?.cluster && !['in-doubt', 'interrupted'].includes(reply.error?.code ?? ''))
      checkpoint.record({ key, reply, on: this.on }, { needed: true, hidden: this.job.hidden })
    return reply
  }

  async call(...[module, args, options = {}]: Parameters<ActionContext['call']>): Promise<TaskReply> {
    const { frame, host, delegate, mode } = this.job
    const key = this.#nextKey(module, options.once)
    this.#calls++
    if (!options.forLock) await frame.batch.run.lock.confirm()
    const send = (route: Route) => this.#send(route, key, module, args, options)
    if (!options.cluster || delegate) return send(this.route)
    return callCluster(frame.batch.run, host.name, mode === 'check', (name) => this.routeTo(name), send)
  }

  /** After a step it serves to wait for that step's effect, such as a new boot, which a lost lock must not cut short. */
  async connection(): Promise<Connection> {
    if (this.#calls === 0) await this.job.frame.batch.run.lock.confirm()
    return this.route.link.connection()
  }

  get route(): Route {
    return (this.#ownRoute ??= this.routeTo(this.job.delegate ?? this.job.host.name))
  }

  routeTo(name: string): Route {
    const { frame, task, scope, host } = this.job
    const route = routeTo(name, frame, task, scope, name === host.name)
    frame.batch.run.fleet.keep(route.link, host)
    return route
  }

  offer(bytes: Buffer): Body {
    const body = { sha256: sha256(bytes), size: bytes.length }
    this.#offers.set(body.sha256, bytes)
    return body
  }

  /** A resume marks the key of a task that failed with a tilde, so that its steps run afresh. */
  #nextKey(module: string, once = false): string {
    return `${once ? withoutRepeats(this.#key) : this.#key}/${module}.${this.#calls}`
  }

  async #send(route: Route, key: string, module: string, args: Dict, options: CallOptions): Promise<TaskReply> {
    const { reconnect = true, forLock, despiteStop } = options
    const { frame, task, scope, host, hidden } = this.job
    const { run } = frame.batch
    const { link } = route
    const connect = () =>
      despiteStop ? link.connection() : unlessAborted(run.operator.interrupt, () => link.connection())
    const distrusted = this.job.mode !== 'check' && (await connect()).provisional !== undefined
    // Taking the lock reports no change, so a preview of it would pass for the real thing.
    if (distrusted && forLock) throw stillProvisional()
    const mode = distrusted ? 'check' : this.job.mode
    if (mode === 'apply') {
      touch(run, route)
      run.batches.flush()
    }
    const request: TaskRequest = {
      run: link.header,
      step: this.#step(key),
      module,
      args,
      mode,
      overlay: run.preview,
      user: route.user,
      cwd: link.target.connection === 'local' && !link.target.root ? frame.batch.play.dir : undefined,
      environment: environmentOf(task.keywords, scope),
      diff: !hidden && (flagOf(task.keywords.diff, scope, 'diff') ?? run.settings.diff),
      stream: !hidden && (run.operator.streams || run.operator.verbosity > 0),
      timeout: numberOf(task.keywords.timeout, scope, 'timeout'),
      despiteStop,
    }
    // A task's own `check_mode: true` must not show its changes to the next such task of a real run.
    if (mode === 'check' && !run.settings.check && !run.preview) request.overlay = key
    const { notify, flush } = noticesAsEvents(hidden ? () => {} : run.emit, host.name)
    try {
      // A command outside the journal could run twice.
      const reply = await sendDiscreetly(this.job, route.host, request, (sent) =>
        link.task(sent, this.#offers, { notify, reconnect: reconnect && mode !== 'peek' }),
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

  #noteChange(host: string, key: string): void {
    const { frame, task, scope } = this.job
    const throttle = leniently(() => numberOf(task.keywords.throttle, scope, 'throttle'))
    frame.batch.run.batches.write({ changed: { host, key } })
    if (throttle) frame.batch.run.batches.write({ throttle })
  }

  /** Keeps track of what a reply has left on its host. */
  note({ host: on, link }: Route, reply: Partial<TaskReply>, applied: boolean): void {
    const { frame, host, notify } = this.job
    const { run } = frame.batch
    this.on = on
    for (const key of reply.owed ?? []) run.owed.set(key, link)
    if (!applied) return
    const changed = Boolean(reply.changes?.length)
    const temporaries = reply.changes?.filter(({ temporary }) => temporary) ?? []
    const { links } = frame.holdings(host)
    // A failure may have come between making a temporary change and reporting it.
    if (reply.error || temporaries.length > 0) links.set(link, [...(links.get(link) ?? []), ...temporaries])
    if (temporaries.length > 0) {
      this.holds = true
      // Its lock keeps other runs from undoing the change.
      run.fleet.keep(link, frame.holdings(host))
    }
    const owed = changed ? notify.map((name) => owedKey(run, host, name)) : []
    if (owed.length > 0) noteDebts(frame.batch, host, link, owed)
  }

  #step(key: string): Step {
    const { frame, task, host, scope, name, order, notify, hidden } = this.job
    const { run } = frame.batch
    const harmless = isHarmless(task)
    const inDoubt = run.settings.extraVars.nodemend_in_doubt
    return {
      key,
      name,
      order,
      block: frame.holdings(host).id,
      notify: harmless || notify.length === 0 ? undefined : notify.map((handler) => owedKey(run, host, handler)),
      harmless,
      conceal: hidden ? 'all' : flagOf(task.keywords.diff, scope, 'diff') === false ? 'diff' : undefined,
      again: this.#again,
      inDoubt: inDoubt === 'retry' || inDoubt === 'done' ? inDoubt : undefined,
    }
  }
}

export function isHarmless({ changedWhen }: Task): boolean {
  return changedWhen?.includes(false) ?? false
}

function stillProvisional(): NodemendError {
  return new NodemendError(
    'host-key',
    'the host key is only known for another address, so nothing may be changed yet',
    {
      hint: 'Set `previous_ip` for this host, or add its key to known_hosts.',
    },
  )
}
