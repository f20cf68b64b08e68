import { randomUUID } from 'node:crypto'
import { NodemendError, toErrorData, type ErrorData } from '../../protocol/errors.ts'
import type { NodeHealth, Section } from '../../protocol/health.ts'
import type { Emit } from '../events.ts'
import type { Inventory } from '../inventory/index.ts'
import { Fleet, inParallel } from '../run/fleet.ts'
import { readsAsRoot } from '../run/keywords.ts'
import type { Operator, RunSettings } from '../run/options.ts'
import { hostScope } from '../run/variables.ts'
import { mask } from '../secrets.ts'
import type { Examined } from './check.ts'

export interface Patients {
  inventory: Inventory
  settings: RunSettings
  operator: Pick<Operator, 'emit' | 'ask'>
  /** Once aborted, no further host is asked. */
  signal?: AbortSignal
}

/** Asks each host once, and changes nothing there. */
export async function examine(
  given: Patients,
  hosts: string[],
  sections: Section[],
): Promise<{ nodes: Examined[]; errors: { host: string; error: ErrorData }[] }> {
  const { inventory, settings, operator, signal } = given
  const emit: Emit = (event) => operator.emit(mask(event))
  const fleet = new Fleet({ id: randomUUID(), playbook: 'doctor' }, settings, { emit, ask: operator.ask })
  const visits = hosts.map((host) => {
    const scope = hostScope({ inventory, settings }, host)
    const asRoot = readsAsRoot(scope)
    const wanted = [scope.get('node_ip') ?? [scope.get('ip'), scope.get('ip6')]].flat().flatMap(wordsOf)
    return { host, wanted, link: fleet.linkTo(fleet.targetOf(host, scope), asRoot) }
  })
  const answers = new Map<string, Examined>()
  const errors: { host: string; error: ErrorData }[] = []
  await inParallel(visits, settings.forks, async ({ host, wanted, link }) => {
    if (signal?.aborted) return
    try {
      const health = (await link.read('node_health', { sections })) as unknown as NodeHealth
      answers.set(host, {
        ...health,
        missing: { ...health.missing },
        host,
        wanted,
        clockAhead: health.now - Date.now(),
      })
    } catch (error) {
      errors.push({ host, error: mask(toErrorData(error)) })
    }
  })
  fleet.close()
  if (signal?.aborted) throw new NodemendError('interrupted', 'the checks were interrupted')
  return { nodes: hosts.flatMap((host) => answers.get(host) ?? []), errors }
}

/** A list, or its items with commas between them. */
export function wordsOf(value: unknown): string[] {
  return [value ?? []].flat().flatMap((item) => String(item).match(/[^\s,]+/g) ?? [])
}
