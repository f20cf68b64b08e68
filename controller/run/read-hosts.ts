import { randomUUID } from 'node:crypto'
import { toErrorData, type ErrorData } from '../../protocol/errors.ts'
import type { Emit } from '../events.ts'
import type { Inventory } from '../inventory/index.ts'
import { mask } from '../secrets.ts'
import { Fleet, inParallel } from './fleet.ts'
import { readsAsRoot } from './keywords.ts'
import type { Link } from './link.ts'
import type { Operator, RunSettings } from './options.ts'
import { hostScope } from './variables.ts'

export interface Reading {
  inventory: Inventory
  settings: RunSettings
  operator: Pick<Operator, 'emit' | 'ask'>
  /** Once aborted, no further host is asked. */
  signal?: AbortSignal
}

/** Asks each host once, with no lock and no stored run. Answers and errors come in the order of `hosts`. */
export async function readHosts<T>(
  command: string,
  given: Reading,
  hosts: string[],
  read: (link: Pick<Link, 'read'>, host: string) => Promise<T>,
): Promise<{ answers: T[]; errors: { host: string; error: ErrorData }[] }> {
  const { inventory, settings, operator, signal } = given
  const emit: Emit = (event) => operator.emit(mask(event))
  const fleet = new Fleet({ id: randomUUID(), playbook: command }, settings, { emit, ask: operator.ask })
  const visits = hosts.map((host) => {
    const scope = hostScope({ inventory, settings }, host)
    return { host, link: fleet.linkTo(fleet.targetOf(host, scope), readsAsRoot(scope)) }
  })
  const answers = new Map<string, T>()
  const errors = new Map<string, { host: string; error: ErrorData }>()
  await inParallel(visits, settings.forks, async ({ host, link }) => {
    if (signal?.aborted) return
    try {
      answers.set(host, await read(link, host))
    } catch (error) {
      errors.set(host, { host, error: mask(toErrorData(error)) })
    }
  })
  fleet.close()
  const inOrder = <Each>(found: Map<string, Each>) =>
    hosts.flatMap((host) => (found.has(host) ? [found.get(host)!] : []))
  return { answers: inOrder(answers), errors: inOrder(errors) }
}
