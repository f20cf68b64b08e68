import { hostname, userInfo } from 'node:os'
import { resolve } from 'node:path'
import { orUndefined } from '#lib/data.ts'
import { badUsage } from '#lib/errors.ts'
import { toNumber } from '#protocol/argument-types.ts'
import type { RunHeader } from '#protocol/messages.ts'
import type { RunSettings, UserIO } from '../model/options.ts'
import type { Scope } from '../template/index.ts'
import type { ConnectHooks } from '../transport/connection.ts'
import { resolveTarget, type Target } from '../transport/index.ts'
import { AgentClient, type OpenConnections } from './client.ts'

/** What a playbook's keywords say about logging in. */
export interface Login {
  remoteUser?: string
  connection?: string
}

/** A target, and all that it was made of. */
interface Resolved {
  target: Target
  login: Login
  names: string[]
  values: unknown[]
}

const MOST_AHEAD = 100

/** A run's connections. */
export class ConnectionPool {
  readonly #clients = new Map<string, AgentClient>()
  readonly #targets = new Map<string, Resolved>()
  readonly #kept = new Map<object, Set<AgentClient>>()
  readonly #connections: OpenConnections
  readonly #run: Omit<RunHeader, 'channel'>
  readonly #settings: RunSettings
  readonly #hooks: ConnectHooks

  constructor(run: { id: string; playbook: string }, settings: RunSettings, hooks: ConnectHooks) {
    this.#run = { ...run, operator: operatorName() }
    this.#settings = settings
    this.#hooks = hooks
    const interrupt = new AbortController().signal
    const { deadline, check: isCheck } = settings
    this.#connections = { open: new Set(), ...limitsOf(settings), effects: 0, deadline, isCheck, interrupt }
  }

  /** Something may have changed somewhere, so all that was read ahead is out of date. */
  noteEffect(): void {
    this.#connections.effects++
  }

  /** Passes each Ctrl-C on to the agents. */
  forwardInterrupts({ interrupt, cut }: Pick<UserIO, 'interrupt' | 'cut'>): void {
    this.#connections.interrupt = interrupt
    const tell = (cutting: boolean) => () => this.#connections.open.forEach((client) => void client.stop(cutting))
    interrupt.addEventListener('abort', tell(false))
    cut?.addEventListener('abort', tell(true))
  }

  /** Any task may change a connection variable. Reading them all again is cheap, and parsing them is not. */
  targetOf(host: string, scope: Pick<Scope, 'get'>, login: Login = {}): Target {
    const known = this.#targets.get(host)
    if (known && stillHolds(known, scope, login)) return known.target
    const names: string[] = []
    const values: unknown[] = []
    const get = (name: string) => {
      names.push(name)
      values.push(scope.get(name))
      return values.at(-1)
    }
    const target = targetOf(host, { get }, this.#settings, login)
    this.#targets.set(host, { target, login, names, values })
    return target
  }

  /** An agent that runs as root also serves the tasks that do not need it. */
  clientFor(target: Target, asRoot: boolean): AgentClient {
    const key = (root: boolean) => `${root} ${target.key}`
    const known = this.#clients.get(key(true)) ?? this.#clients.get(key(asRoot))
    const client = known ?? new AgentClient(target, asRoot, this.#run, this.#hooks, this.#connections)
    if (!known) this.#clients.set(key(asRoot), client)
    return client
  }

  /** The connection stays open until the keeper releases it. */
  keep(client: AgentClient, keeper: object): void {
    this.#kept.set(keeper, (this.#kept.get(keeper) ?? new Set<AgentClient>()).add(client))
    client.keep(keeper)
  }

  release(keeper: object): void {
    for (const client of this.#kept.get(keeper) ?? []) client.release(keeper)
    this.#kept.delete(keeper)
  }

  close(): void {
    for (const client of this.#clients.values()) client.disconnect()
  }
}

function stillHolds({ login, names, values }: Resolved, scope: Pick<Scope, 'get'>, now: Login): boolean {
  const sameLogin = login.remoteUser === now.remoteUser && login.connection === now.connection
  return sameLogin && names.every((name, index) => scope.get(name) === values[index])
}

export function limitsOf({ extraVars }: RunSettings): Pick<OpenConnections, 'limit' | 'mostAhead'> {
  const countOf = (name: string) => {
    const count = toNumber(extraVars[name])
    if (extraVars[name] === undefined || (count !== undefined && count >= 0)) return count
    throw badUsage(`${name} must be a count`, 'Give a number such as 100.')
  }
  return { limit: countOf('nodemend_max_connections'), mostAhead: countOf('nodemend_read_ahead') ?? MOST_AHEAD }
}

export function targetOf(host: string, scope: Pick<Scope, 'get'>, settings: RunSettings, login: Login = {}): Target {
  const { user, connection } = settings.login
  return resolveTarget(host, (name) => scope.get(name), {
    ...settings.login,
    user: login.remoteUser ?? user,
    connection: login.connection ?? connection,
    pinScope: settings.inventory.map((source) => resolve(source)).join(','),
  })
}

function operatorName(): string {
  return orUndefined(() => `${userInfo().username}@${hostname()}`) ?? hostname()
}
