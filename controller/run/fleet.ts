import { hostname, userInfo } from 'node:os'
import { resolve } from 'node:path'
import { NodemendError } from '../../protocol/errors.ts'
import type { RunHeader } from '../../protocol/messages.ts'
import { toNumber } from '../../protocol/modules/types.ts'
import type { Scope } from '../template/index.ts'
import type { ConnectHooks } from '../transport/connection.ts'
import { resolveTarget, type Target } from '../transport/index.ts'
import { Link, type Pool } from './link.ts'
import type { Operator, RunSettings } from './options.ts'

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

/** Beyond this many, a connection is closed whenever it falls idle. `-e nodemend_max_connections` sets another. */
const MOST_CONNECTIONS = 500

/** A run's connections. */
export class Fleet {
  readonly #links = new Map<string, Link>()
  readonly #targets = new Map<string, Resolved>()
  readonly #kept = new Map<object, Set<Link>>()
  readonly #pool: Pool
  readonly #run: Omit<RunHeader, 'channel'>
  readonly #settings: RunSettings
  readonly #hooks: ConnectHooks

  constructor(run: { id: string; playbook: string }, settings: RunSettings, hooks: ConnectHooks) {
    this.#run = { ...run, operator: operatorName() }
    this.#settings = settings
    this.#hooks = hooks
    const interrupt = new AbortController().signal
    this.#pool = { open: new Set(), limit: connectionLimit(settings), deadline: settings.deadline, interrupt }
  }

  /** Passes each Ctrl-C on to the agents. */
  obey({ interrupt, cut }: Pick<Operator, 'interrupt' | 'cut'>): void {
    this.#pool.interrupt = interrupt
    const tell = (cutting: boolean) => () => this.#pool.open.forEach((link) => void link.stop(cutting))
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
  linkTo(target: Target, asRoot: boolean): Link {
    const key = (root: boolean) => `${root} ${target.key}`
    let link = this.#links.get(key(true)) ?? this.#links.get(key(asRoot))
    if (!link) this.#links.set(key(asRoot), (link = new Link(target, asRoot, this.#run, this.#hooks, this.#pool)))
    return link
  }

  /** The link stays open until the keeper lets go. */
  keep(link: Link, keeper: object): void {
    this.#kept.set(keeper, (this.#kept.get(keeper) ?? new Set<Link>()).add(link))
    link.keep(keeper)
  }

  letGo(keeper: object): void {
    for (const link of this.#kept.get(keeper) ?? []) link.letGo(keeper)
    this.#kept.delete(keeper)
  }

  close(): void {
    for (const link of this.#links.values()) link.disconnect()
  }
}

function stillHolds({ login, names, values }: Resolved, scope: Pick<Scope, 'get'>, now: Login): boolean {
  const sameLogin = login.remoteUser === now.remoteUser && login.connection === now.connection
  return sameLogin && names.every((name, index) => scope.get(name) === values[index])
}

export function connectionLimit({ extraVars }: RunSettings): number {
  const limit = toNumber(extraVars.nodemend_max_connections ?? MOST_CONNECTIONS)
  if (limit !== undefined && limit >= 0) return limit
  throw new NodemendError('usage', 'nodemend_max_connections must be a count', { hint: 'Give a number such as 1000.' })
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

/** Works through the items in order, at most `limit` at a time. */
export async function inParallel<T>(
  items: readonly T[],
  limit: number,
  work: (item: T) => Promise<void>,
): Promise<void> {
  const queue = items.values()
  const worker = async () => {
    for (const item of queue) await work(item)
  }
  const ends = await Promise.allSettled(Array.from({ length: Math.min(Math.max(limit, 1), items.length) }, worker))
  for (const end of ends) if (end.status === 'rejected') throw end.reason
}

function operatorName(): string {
  try {
    return `${userInfo().username}@${hostname()}`
  } catch {
    return hostname()
  }
}
