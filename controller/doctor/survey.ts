import { NodemendError, type ErrorData } from '../../protocol/errors.ts'
import type { NodeHealth, Section } from '../../protocol/health.ts'
import { readHosts, type Reading } from '../run/read-hosts.ts'
import { hostScope } from '../run/variables.ts'
import type { Examined } from './check.ts'

/** Asks each host once, and changes nothing there. */
export async function examine(
  given: Reading,
  hosts: string[],
  sections: Section[],
): Promise<{ nodes: Examined[]; errors: { host: string; error: ErrorData }[] }> {
  const wanted = new Map(
    hosts.map((host) => {
      const scope = hostScope({ inventory: given.inventory, settings: given.settings }, host)
      return [host, [scope.get('node_ip') ?? [scope.get('ip'), scope.get('ip6')]].flat().flatMap(wordsOf)]
    }),
  )
  const { answers, errors } = await readHosts('doctor', given, hosts, async (link, host): Promise<Examined> => {
    const health = (await link.read('node_health', { sections })) as unknown as NodeHealth
    return {
      ...health,
      missing: { ...health.missing },
      host,
      wanted: wanted.get(host)!,
      clockAhead: health.now - Date.now(),
    }
  })
  if (given.signal?.aborted) throw new NodemendError('interrupted', 'the checks were interrupted')
  return { nodes: answers, errors }
}

/** A list, or its items with commas between them. */
export function wordsOf(value: unknown): string[] {
  return [value ?? []].flat().flatMap((item) => String(item).match(/[^\s,]+/g) ?? [])
}
