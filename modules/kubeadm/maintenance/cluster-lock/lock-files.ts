// A run's lock files on the control planes and etcd hosts. Two runs exclude each other if both reach one of those.
import { askLockFile } from '#controller/agents/lock-file.ts'
import type { ActionContext } from '#controller/run/executor/action.ts'
import { isError, isProgrammingError, NodemendError } from '#lib/errors.ts'
import { inParallel } from '#lib/parallel.ts'
import type { LockFileReply } from '#protocol/lock-file.ts'

export const LOCK_SECONDS = 40
const RENEWAL_MS = 10_000
/** For a host to accept the login, for its agent to start the first time, and for any later answer. */
const PATIENCE_MS = { login: 3000, start: 30_000, answer: 4000 }
const LIKELY_GROUP = /control|master|etcd/i

type Context = Pick<ActionContext, 'inventory' | 'clientFor'> & { run: Pick<ActionContext['run'], 'settings'> }
type Action = 'look' | 'take' | 'renew' | 'release'

interface LockHost {
  name: string
  /** Its own name, once it has answered. */
  node?: string
  held?: boolean
  /** It missed its last deadline, so nothing waits for it until it has answered again. */
  silent?: boolean
  /** The last request, which the next one follows. */
  pending?: Promise<unknown>
  /** The rival's file as it was last seen, on a host that came into reach only later. */
  rival?: string
}

export class LockFiles {
  readonly #holder: string
  readonly #hosts = new Map<string, LockHost>()
  /** Those that run neither an API server nor etcd. */
  readonly #others = new Set<string>()
  #context!: Context
  #timer: NodeJS.Timeout | undefined
  #loss: string | undefined

  constructor(holder: string) {
    this.#holder = holder
  }

  get heldOn(): string[] {
    return [...this.#hosts.values()].flatMap(({ name, held }) => (held ? name : []))
  }

  /** Writes nothing, so a run that waits never disturbs the holder. `expired` has lost every one of its files. */
  async look(context: Context): Promise<{ refusal?: string; expired?: string }> {
    this.#context = context
    const { inventory } = context
    // Not the groups that a play has made, since those differ with --limit.
    const likely = inventory.declaredGroups.flatMap((group) =>
      LIKELY_GROUP.test(group) ? inventory.hostsOf(group) : [],
    )
    let replies = await this.#lookAt([...likely, ...this.#hosts.keys()])
    if (replies.length === 0) replies = await this.#lookAt(inventory.hostNames.filter((name) => !this.#hosts.has(name)))
    // Slow logins must not leave the run without any file.
    if (replies.length === 0) replies = await this.#lookAt([...this.#hosts.keys()], PATIENCE_MS.start)
    const formers = replies.flatMap(({ former }) => former ?? [])
    const expired = formers.find(
      ({ holder, hosts }) => formers.filter((each) => each.holder === holder).length >= hosts.length,
    )
    return { refusal: replies.find(({ refusal }) => refusal)?.refusal?.reason, expired: expired?.holder }
  }

  /** In one order for all, so that of two runs that start together one gets every file. Gives the refusal, if any. */
  async take(): Promise<string | undefined> {
    const answering = [...this.#hosts.values()].filter(({ node, silent }) => node !== undefined && !silent)
    const names = answering.map(({ name }) => name)
    // It runs on its own, since a renewal of the Lease can hang for longer than a file lasts.
    this.#timer ??= setInterval(() => this.#renewAll(), RENEWAL_MS).unref()
    for (const host of answering.sort((a, b) => (a.node! < b.node! ? -1 : 1))) {
      const reply = await this.#inTime(host, this.#ask(host, 'take', names), PATIENCE_MS.answer)
      if (reply?.refusal) return reply.refusal.reason
    }
    return undefined
  }

  /** Gives the reason if the lock is lost. A host that does not answer is no loss, since the run may be rebooting it. */
  async renew(): Promise<string | undefined> {
    const answering = [...this.#hosts.values()].filter(({ held, silent }) => held && !silent)
    await Promise.all(answering.map((host) => this.#inTime(host, this.#renewOn(host), PATIENCE_MS.answer)))
    return this.#loss
  }

  /** Where a host does not answer, its file runs out by itself. */
  async release(): Promise<void> {
    clearInterval(this.#timer)
    this.#timer = undefined
    const taken = [...this.#hosts.values()].filter(({ held, pending }) => held || pending)
    await Promise.all(
      taken.map((host) => this.#inTime(host, this.#ask(host, 'release'), host.silent ? 0 : PATIENCE_MS.answer)),
    )
    for (const host of taken) host.held = false
  }

  async #lookAt(names: string[], loginMs = PATIENCE_MS.login): Promise<LockFileReply[]> {
    const replies: LockFileReply[] = []
    const hasAnswering = [...this.#hosts.values()].some(({ silent }) => !silent)
    const candidates = [...new Set(names)].filter((name) => !this.#others.has(name))
    await inParallel(candidates, this.#context.run.settings.forks, async (name) => {
      const host = this.#hosts.get(name) ?? { name }
      this.#hosts.set(name, host)
      if (host.silent && hasAnswering) return
      if (!(await this.#inTime(host, this.#connect(host), loginMs))) return
      const patience = host.node ? PATIENCE_MS.answer : PATIENCE_MS.start
      const reply = await this.#inTime(host, this.#ask(host, 'look'), patience)
      if (reply?.node) replies.push(reply)
    })
    return replies
  }

  #renewAll(): void {
    for (const host of this.#hosts.values()) if (!host.pending) this.#renewOn(host).catch(() => {})
  }

  /** On a host that was out of reach, another's file may be a dead run's. It is a loss only if it is being renewed. */
  async #renewOn(host: LockHost): Promise<void> {
    const { held, rival } = host
    const { refusal } = (await this.#ask(host, held ? 'renew' : 'take')) ?? {}
    if (refusal && this.#timer && (held || (rival !== undefined && rival !== refusal.version)))
      this.#loss ??= refusal.reason
    host.rival = refusal?.version
  }

  /** Requests to one host keep their order, so that a late renewal cannot follow the release. */
  #ask(host: LockHost, action: Action, hosts?: string[]): Promise<LockFileReply | undefined> {
    const reply = Promise.allSettled([host.pending]).then(() => this.#send(host, action, hosts))
    const pending: Promise<unknown> = Promise.allSettled([reply]).then(() => {
      if (host.pending === pending) host.pending = undefined
    })
    host.pending = pending
    return reply
  }

  async #send(host: LockHost, action: Action, hosts?: string[]): Promise<LockFileReply | undefined> {
    if (action === 'release' && !host.held) return undefined
    const client = await this.#connect(host)
    const claims = action === 'take' || action === 'renew'
    if (!client || (claims && !this.#timer)) return undefined
    hosts ??= [...new Set([...this.heldOn, host.name])]
    try {
      const reply = await askLockFile(client, { action, holder: this.#holder, seconds: LOCK_SECONDS, hosts })
      host.silent = false
      if (action === 'release') {
        host.held = false
        return reply
      }
      host.node = reply.node
      if (claims && reply.node && !reply.refusal) host.held = true
      if (!reply.node && !host.held) this.#drop(host)
      return reply
    } catch (error) {
      // The other writer may be a late request of our own, so only the next renewal tells of a loss.
      if (isError(error, 'conflict', 'locked'))
        return action === 'take' ? { refusal: { reason: error.message, version: '' } } : undefined
      if (isError(error, 'newer-format') || !(error instanceof NodemendError)) throw error
      host.silent = true
      return undefined
    }
  }

  /** Undefined for a host that cannot be reached or trusted. */
  async #connect(host: LockHost) {
    try {
      const client = this.#context.clientFor(host.name)
      if (client.target.root) this.#drop(host)
      else if ((await client.connection()).provisional === undefined) return client
    } catch (error) {
      if (isProgrammingError(error)) throw error
      // Trying again every few seconds would repeat a prompt, or lock the account.
      if (!isError(error, 'unreachable') && !host.held) this.#hosts.delete(host.name)
    }
    host.silent = true
    return undefined
  }

  #drop({ name }: LockHost): void {
    this.#hosts.delete(name)
    this.#others.add(name)
  }

  #inTime<T>(host: LockHost, answer: Promise<T>, milliseconds: number): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        host.silent = true
        resolve(undefined)
      }, milliseconds)
      answer.then(resolve, reject).finally(() => clearTimeout(timer))
    })
  }
}
