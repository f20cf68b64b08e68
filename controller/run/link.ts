import { sha256 } from '../../protocol/data.ts'
import { fromErrorData, isError, NodemendError } from '../../protocol/errors.ts'
import type {
  AgentMethods,
  ControllerMethods,
  HostInfo,
  RunHeader,
  TaskReply,
  TaskRequest,
} from '../../protocol/messages.ts'
import { Peer, type Notify } from '../../protocol/peer.ts'
import { pause, unlessAborted } from '../../protocol/stopping.ts'
import type { ConnectHooks, Connection } from '../transport/connection.ts'
import { connect, type Target } from '../transport/index.ts'
import { Previews, type Files, type Sent } from './previews.ts'
import { checkedReply } from './replies.ts'
import { Silence, watchForSilence } from './silence.ts'

/** The pauses before each new try, after a connection that was open has been lost. */
const RECONNECT_PAUSES_MS = [0, 500, 2000, 5000, 10_000]
const BODY_PIECE = 3 * 1024 * 1024

type Agent = Peer<AgentMethods, ControllerMethods>

interface Asking {
  notify?: Notify
  reconnect?: boolean
  /** It cleans up, so it is sent after a Ctrl-C too. */
  despiteStop?: boolean
}

/** The links of a run that are open, and how many of them may stay so while idle. */
export interface Pool {
  open: Set<Link>
  limit: number
  deadline?: number
  interrupt: AbortSignal
}

/** One connection and the agent behind it, opened on first use and again after a loss. */
export class Link {
  readonly target: Target
  readonly asRoot: boolean
  readonly header: RunHeader
  /** The controller's files that this agent may fetch, by hash, for each request that is out. */
  readonly #offers = new Set<{ files: Files }>()
  readonly #previews = new Previews()
  readonly #keepers = new Set<object>()
  readonly #pool: Pool
  readonly #hooks: ConnectHooks
  #connection: Promise<Connection> | undefined
  #agent: Promise<Agent> | undefined
  #info: Promise<HostInfo> | undefined
  #lastWords: () => string = () => ''
  #givenUp: NodemendError | undefined

  constructor(target: Target, asRoot: boolean, run: Omit<RunHeader, 'channel'>, hooks: ConnectHooks, pool: Pool) {
    this.target = target
    this.asRoot = asRoot
    this.header = { ...run, channel: sha256(target.name).slice(0, 16) }
    this.#hooks = hooks
    this.#pool = pool
  }

  connection(): Promise<Connection> {
    const opening = (this.#connection ??= connect(this.target, this.#hooks))
    this.#pool.open.add(this)
    opening.catch(() => this.#connection === opening && this.disconnect())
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
    return this.#inTime(() => this.#withAgent((agent) => agent.request(method, params, asking.notify), asking))
  }

  /** The agent may fetch `files` while the task is in hand. */
  task(request: TaskRequest, files: Files, { notify, reconnect }: Asking): Promise<TaskReply> {
    return this.#inTime((seconds) => {
      // The agent is told too, so that it does not outlive the check with a command that hangs.
      const task = { request: seconds ? { ...request, timeout: request.timeout ?? seconds + 1 } : request, files }
      return this.#withAgent(
        async (agent) => {
          const send = (sent: Sent, tell?: Notify) => this.#send(agent, sent, tell)
          return request.mode === 'check' ? this.#previews.add(agent, task, send, notify) : send(task, notify)
        },
        { reconnect, despiteStop: request.despiteStop },
      )
    })
  }

  /** An agent that is gone has nothing to stop. */
  async stop(cut: boolean): Promise<void> {
    const uncut = await this.#agent?.then((agent) => agent.request('stop', { cut })).catch(() => undefined)
    for (const summary of cut && Array.isArray(uncut) ? uncut : []) {
      const message = `this step must not be cut short, so it is left to finish: ${summary}`
      this.#hooks.emit({ type: 'warning', host: this.target.name, message })
    }
  }

  /** A module's result outside any playbook. It runs in check mode, so no lock is taken and nothing is written. */
  async read(module: string, args: TaskRequest['args'], asRoot = this.asRoot): Promise<TaskReply['result']> {
    const step = { key: module, name: module, order: 0, block: module }
    const request = { run: this.header, step, module, args, user: asRoot ? 'root' : undefined }
    const { result, error } = await this.task({ ...request, mode: 'check' }, new Map(), {})
    if (error) throw fromErrorData(error)
    return result
  }

  keep(keeper: object): void {
    this.#keepers.add(keeper)
  }

  /** The link that has just been used is the one to close: hosts take turns, so it is needed last. */
  letGo(keeper: object): void {
    this.#keepers.delete(keeper)
    if (this.#keepers.size === 0 && this.#pool.open.size > this.#pool.limit) this.disconnect()
  }

  disconnect(): void {
    const [agent, connection] = [this.#agent, this.#connection]
    this.#agent = this.#connection = undefined
    this.#pool.open.delete(this)
    agent?.then((peer) => peer.close(new NodemendError('unreachable', 'the connection was closed'))).catch(() => {})
    connection?.then((open) => open.close()).catch(() => {})
  }

  /** A request may take half of the time that is left, so that a host that hangs leaves the other half to the rest. */
  #inTime<T>(work: (seconds?: number) => Promise<T>): Promise<T> {
    if (this.#pool.deadline === undefined) return work()
    if (this.#givenUp) return Promise.reject(this.#givenUp)
    const seconds = Math.max(1, Math.round((this.#pool.deadline - Date.now()) / 2000))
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
  async #withAgent<T>(ask: (agent: Agent) => Promise<T>, { reconnect = true, despiteStop }: Asking): Promise<T> {
    const interrupt = despiteStop ? new AbortController().signal : this.#pool.interrupt
    let wasOpen = false
    let silences = 0
    this.keep(ask)
    try {
      for (let tries = 0; ; tries++) {
        try {
          const agent = await unlessAborted(interrupt, () => this.#open())
          wasOpen = true
          return await ask(agent)
        } catch (error) {
          const gap = RECONNECT_PAUSES_MS[tries]
          if (!isError(error, 'unreachable') || !wasOpen || this.#givenUp) throw error
          if (error instanceof Silence) silences++
          if (!reconnect || gap === undefined || silences > 1) throw this.#explained(error)
          this.#hooks.emit({ type: 'progress', host: this.target.name, text: `${error.message}; connecting again` })
          await pause(gap, interrupt)
        }
      }
    } finally {
      this.letGo(ask)
    }
  }

  async #send(agent: Agent, { request, files }: Sent, notify?: Notify): Promise<TaskReply> {
    const offer = { files }
    this.#offers.add(offer)
    try {
      return checkedReply(await agent.request('task', request, notify))
    } finally {
      this.#offers.delete(offer)
    }
  }

  #open(): Promise<Agent> {
    if (this.#agent) return this.#agent
    const starting = (this.#agent = this.#start())
    const forget = () => this.#agent === starting && this.disconnect()
    starting.then((agent) => agent.closed.then(forget), forget)
    return starting
  }

  async #start(): Promise<Agent> {
    const channel = await (await this.connection()).startAgent({ asRoot: this.asRoot })
    this.#lastWords = channel.stderr
    const agent: Agent = new Peer(channel.output, channel.input, { body: (piece) => this.#piece(piece) })
    watchForSilence(agent, this.target.timeout)
    return agent
  }

  #piece({ sha256: hash, offset }: ControllerMethods['body'][0]): string {
    const bytes = [...this.#offers].find(({ files }) => files.has(hash))?.files.get(hash)
    if (!bytes) throw new NodemendError('protocol', 'the agent asked for a file that it was not offered')
    return bytes.toString('base64', offset, offset + BODY_PIECE)
  }

  #explained(error: NodemendError): NodemendError {
    const said = this.#lastWords().trim()
    return new NodemendError('unreachable', said ? `${error.message}; the agent said: ${said}` : error.message, {
      hint: error.hint ?? 'Check the host and the network, then resume the run.',
    })
  }
}
