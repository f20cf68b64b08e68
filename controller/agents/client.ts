import { sha256 } from '#lib/data.ts'
import { fromErrorData, isError, NodemendError } from '#lib/errors.ts'
import { pause, unlessAborted } from '#lib/stopping.ts'
import { encodeFrame } from '#protocol/frames.ts'
import { FIRST_REQUEST } from '#protocol/messages.ts'
import type { AgentMethods, HostInfo, RunHeader, TaskRequest } from '#protocol/messages.ts'
import { Peer, type Notify } from '#protocol/peer.ts'
import type { PlannerArgs, ResultOf, StepSpec } from '#protocol/spec.ts'
import type { ConnectHooks, Connection } from '../transport/connection.ts'
import { BrokenUpload, type Target } from '../transport/index.ts'
import { connectAnywhere } from '../transport/other-addresses.ts'
import { packedBundle } from './bundles.ts'
import { areTooMany } from './idle-limit.ts'
import type { Sent } from './previews.ts'
import type { Foresee, Reading } from './read-ahead.ts'
import { parseReply } from './replies.ts'
import { Silence, watchForSilence } from './silence.ts'
import { TaskSender, type Agent } from './task-sender.ts'
import type { Download } from './transfers.ts'

/** The pauses before each new try, after a connection that was open has been lost. */
const RECONNECT_PAUSES_MS = [0, 500, 2000, 5000, 10_000]
const SLOW_FAILURE_MS = 900

interface Asking {
  notify?: Notify
  reconnect?: boolean
  /** It cleans up, so it is sent after a Ctrl-C too. */
  despiteStop?: boolean
}

interface AskingForTask extends Asking {
  foresee?: Foresee
  /** It holds no secret, and may travel in the command that starts the agent. */
  mayRide?: boolean
}

/** A request that saves a round trip if it is the one that makes the agent start. */
interface Rider {
  request: TaskRequest
  notify?: Notify
  sent?: { agent: Agent; answer: Promise<unknown> }
}

/** The connections of a run that are open, and how many of them may stay so while idle. */
export interface OpenConnections extends Reading {
  open: Set<AgentClient>
  limit: number | undefined
  deadline?: number
  /** A check brings no host back, so one that has kept it waiting in vain is not tried again. */
  isCheck: boolean
  interrupt: AbortSignal
}

/** One connection and the agent behind it, opened on first use and again after a loss. */
export class AgentClient {
  readonly target: Target
  readonly asRoot: boolean
  readonly header: RunHeader
  readonly #tasks: TaskSender
  readonly #keepers = new Set<object>()
  readonly #connections: OpenConnections
  readonly #hooks: ConnectHooks
  #connection: Promise<Connection> | undefined
  #agent: Promise<Agent> | undefined
  #info: Promise<HostInfo> | undefined
  #agentStderr: () => string = () => ''
  #givenUp: NodemendError | undefined
  #movedTo: string | undefined
  #isDirect = false

  constructor(
    target: Target,
    asRoot: boolean,
    run: Omit<RunHeader, 'channel'>,
    hooks: ConnectHooks,
    connections: OpenConnections,
  ) {
    this.target = target
    this.asRoot = asRoot
    this.header = { ...run, channel: sha256(target.name).slice(0, 16) }
    this.#hooks = hooks
    this.#connections = connections
    this.#tasks = new TaskSender(connections)
  }

  connection(): Promise<Connection> {
    const opening = (this.#connection ??= connectAnywhere(this.target, this.#hooks, this.#movedTo))
    this.#connections.open.add(this)
    opening.then(
      ({ isDirect = false }) => (this.#isDirect = isDirect),
      () => this.#connection === opening && this.disconnect(),
    )
    return opening
  }

  info(): Promise<HostInfo> {
    this.#info ??= this.request('info', null)
    this.#info.catch(() => (this.#info = undefined))
    return this.#info
  }

  request<Name extends keyof AgentMethods>(
    method: Name,
    params: AgentMethods[Name][0],
    asking: Asking = {},
  ): Promise<AgentMethods[Name][1]> {
    const ask = async (agent: Agent) => parseReply(method, await agent.request(method, params, asking.notify))
    return this.#inTime(() => this.#withAgent(ask, asking))
  }

  /** The reply may have been read ahead. If not, the steps that `foresee` gives travel with this one. */
  async task(request: TaskRequest, files: Omit<Sent, 'request'>, asking: AskingForTask) {
    const { notify, reconnect, mayRide } = asking
    const early = this.#tasks.takeAhead({ request, ...files })
    if (early) return early
    const foresee = this.#agent || mayRide ? asking.foresee : this.#tasks.foreseeMeanwhile(asking.foresee)
    return this.#inTime((seconds) => {
      // The agent is told too, so that it does not outlive the check with a command that hangs.
      const task = { request: seconds ? { ...request, timeout: request.timeout ?? seconds + 1 } : request, ...files }
      const rides = mayRide && !this.#tasks.hasOverlay
      const rider: Rider | undefined = rides ? { request: task.request, notify } : undefined
      return this.#withAgent(
        async (agent) => {
          if (rider?.sent?.agent === agent) return parseReply('task', await rider.sent.answer)
          return this.#tasks.send(agent, task, notify, foresee)
        },
        { reconnect, despiteStop: request.despiteStop },
        rider,
      )
    })
  }

  /** An agent that is gone has nothing to stop. */
  async stop(cut: boolean): Promise<void> {
    const ask = async (agent: Agent) => parseReply('stop', await agent.request('stop', { cut }))
    const uncut = await this.#agent?.then(ask).catch(() => undefined)
    for (const summary of (cut && uncut) || []) {
      const message = `this step must not be cut short, so it is left to finish: ${summary}`
      this.#hooks.emit({ type: 'warning', host: this.target.name, message })
    }
  }

  /** A module's result outside any playbook. It runs in check mode, so no lock is taken and nothing is written. */
  async read<S extends StepSpec>({ name: module }: S, args: PlannerArgs<S>, asRoot = this.asRoot) {
    return (await this.#alone({ module, args, mode: 'check' }, asRoot)).result as ResultOf<S>
  }

  /** The same without waiting for the reads that the agent has in hand. */
  async readAtOnce<S extends StepSpec>({ name: module }: S, args: PlannerArgs<S>) {
    return (await this.#alone({ module, args, mode: 'check', unqueued: true }, this.asRoot)).result as ResultOf<S>
  }

  /** The same for a planner that changes nothing. Unlike a check, it asks again a server that was silent before. */
  async look<S extends StepSpec>({ name: module }: S, args: PlannerArgs<S>, download?: Download) {
    const { result, warnings = [] } = await this.#alone({ module, args, mode: 'unjournaled' }, this.asRoot, download)
    return { result: result as ResultOf<S>, warnings }
  }

  async #alone(task: Pick<TaskRequest, 'module' | 'args' | 'mode' | 'unqueued'>, asRoot: boolean, download?: Download) {
    const step = { key: task.module, name: task.module, order: 0, block: task.module }
    const reply = await this.task(
      { ...task, run: this.header, step, user: asRoot ? 'root' : undefined },
      { download },
      {},
    )
    if (reply.error) throw fromErrorData(reply.error)
    return reply
  }

  keep(keeper: object): void {
    this.#keepers.add(keeper)
  }

  /** The connection that has just been used is the one to close: hosts take turns, so it is needed last. */
  release(keeper: object): void {
    this.#keepers.delete(keeper)
    const { open, limit } = this.#connections
    if (this.#keepers.size > 0) return
    if (limit === undefined ? areTooMany(open.size, this.#isDirect) : open.size > limit) this.#close()
  }

  /** The next connection goes to this address first. */
  moveTo(address: string): void {
    this.#movedTo = address
    this.disconnect()
  }

  disconnect(): void {
    this.#tasks.dropAhead()
    this.#close()
  }

  #close(): void {
    const [agent, connection] = [this.#agent, this.#connection]
    this.#agent = this.#connection = undefined
    this.#connections.open.delete(this)
    agent?.then((peer) => peer.close(new NodemendError('unreachable', 'the connection was closed'))).catch(() => {})
    connection?.then((open) => open.close()).catch(() => {})
  }

  /** A request may take half of the time that is left, so that a host that hangs leaves the other half to the rest. */
  #inTime<T>(work: (seconds?: number) => Promise<T>): Promise<T> {
    if (this.#givenUp) return Promise.reject(this.#givenUp)
    if (this.#connections.deadline === undefined) return work()
    const seconds = Math.max(1, Math.round((this.#connections.deadline - Date.now()) / 2000))
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        this.#givenUp = new NodemendError('unreachable', `no answer in ${seconds} s, half of the time that was left`, {
          hint: 'Look at the host, or raise --deadline.',
        })
        reject(this.#givenUp)
        this.disconnect()
      }, seconds * 1000)
      work(seconds)
        .then(resolve, reject)
        .finally(() => clearTimeout(timer))
    })
  }

  /** Asks again over a new connection if this one is lost: the agent answers a step it has done from its journal. */
  async #withAgent<T>(
    ask: (agent: Agent) => Promise<T>,
    { reconnect = true, despiteStop }: Asking,
    rider?: Rider,
  ): Promise<T> {
    const interrupt = despiteStop ? new AbortController().signal : this.#connections.interrupt
    this.#tasks.dropAhead()
    const began = Date.now()
    let wasOpen = false
    let silences = 0
    this.keep(ask)
    try {
      for (let tries = 0; ; tries++) {
        try {
          const agent = await unlessAborted(interrupt, () => this.#open(rider))
          wasOpen = true
          return await ask(agent)
        } catch (error) {
          const gap = RECONNECT_PAUSES_MS[tries]
          wasOpen ||= error instanceof BrokenUpload
          const hasWaited = isError(error, 'unreachable') && Date.now() - began >= SLOW_FAILURE_MS
          if (hasWaited && !wasOpen && this.#connections.isCheck) this.#givenUp ??= error
          if (!isError(error, 'unreachable') || !wasOpen || this.#givenUp) throw error
          if (error instanceof Silence) silences++
          if (!reconnect || gap === undefined || silences > 1) throw this.#explained(error)
          this.#hooks.emit({ type: 'progress', host: this.target.name, text: `${error.message}; connecting again` })
          await pause(gap, interrupt)
        }
      }
    } finally {
      this.release(ask)
    }
  }

  #open(rider?: Rider): Promise<Agent> {
    if (this.#agent) return this.#agent
    const starting = (this.#agent = this.#start(rider))
    const forget = () => this.#agent === starting && this.disconnect()
    starting.then((agent) => agent.closed.then(forget), forget)
    return starting
  }

  async #start(rider?: Rider): Promise<Agent> {
    const first = rider && encodeFrame({ id: FIRST_REQUEST, method: 'task', params: rider.request })
    const channel = await (await this.connection()).startAgent({ asRoot: this.asRoot, first })
    this.#agentStderr = channel.stderr
    const agent: Agent = new Peer(channel.output, channel.input, {
      body: (piece) => this.#tasks.readPiece(piece),
      piece: (piece) => this.#tasks.writePiece(piece),
      bundle: ({ name }) => packedBundle(name),
    })
    if (rider) rider.sent = { agent, answer: agent.answerTo(FIRST_REQUEST, rider.notify) }
    // After a Ctrl-C nobody waits for it.
    rider?.sent?.answer.catch(() => {})
    watchForSilence(agent, this.target.timeout)
    return agent
  }

  #explained(error: NodemendError): NodemendError {
    const said = this.#agentStderr().trim()
    return new NodemendError('unreachable', said ? `${error.message}; the agent said: ${said}` : error.message, {
      hint: error.hint ?? 'Check the host and the network, then resume the run.',
    })
  }
}
