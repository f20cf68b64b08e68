import { randomUUID } from 'node:crypto'
import { toErrorData, type ErrorData } from '#lib/errors.ts'
import { inParallel } from '#lib/parallel.ts'
import type { AgentClient } from '../agents/client.ts'
import { ConnectionPool } from '../agents/pool.ts'
import type { Inventory } from '../inventory/index.ts'
import type { Emit } from '../model/events.ts'
import type { RunSettings, UserIO } from '../model/options.ts'
import { mask } from '../secrets/index.ts'
import type { Scope } from '../template/index.ts'
import { readsAsRoot } from './executor/keywords.ts'
import { hostScope } from './executor/variables.ts'

export interface Reading {
  inventory: Inventory
  settings: RunSettings
  io: Pick<UserIO, 'emit' | 'ask'>
  /** Once aborted, no further host is asked. */
  signal?: AbortSignal
}

/** Agents for a command that stores no run. What it emits is masked. */
export function openAgents(command: string, { settings, io }: Pick<Reading, 'settings' | 'io'>) {
  const emit: Emit = (event) => io.emit(mask(event))
  const pool = new ConnectionPool({ id: randomUUID(), playbook: command }, settings, { emit, ask: io.ask })
  const clientIn = (host: string, scope: Scope) => pool.clientFor(pool.targetOf(host, scope), readsAsRoot(scope))
  return { emit, pool, clientIn }
}

/** Asks each host once, with no lock and no stored run. Answers and errors come in the order of `hosts`. */
export async function readHosts<T>(
  command: string,
  given: Reading,
  hosts: string[],
  read: (client: Pick<AgentClient, 'read' | 'readAtOnce'>, host: string) => Promise<T>,
): Promise<{ answers: T[]; errors: { host: string; error: ErrorData }[] }> {
  const { inventory, settings, signal } = given
  const { pool, clientIn } = openAgents(command, given)
  const visits = hosts.map((host) => ({ host, client: clientIn(host, hostScope({ inventory, settings }, host)) }))
  const answers = new Map<string, T>()
  const errors = new Map<string, { host: string; error: ErrorData }>()
  await inParallel(visits, settings.forks, async ({ host, client }) => {
    if (signal?.aborted) return
    try {
      answers.set(host, await read(client, host))
    } catch (error) {
      errors.set(host, { host, error: mask(toErrorData(error)) })
    }
  })
  pool.close()
  const inOrder = <Each>(found: Map<string, Each>) =>
    hosts.flatMap((host) => (found.has(host) ? [found.get(host)!] : []))
  return { answers: inOrder(answers), errors: inOrder(errors) }
}
