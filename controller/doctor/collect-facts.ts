import { NodemendError, type ErrorData } from '#lib/errors.ts'
import type { FactName } from '#protocol/health.ts'
import * as reads from '#protocol/reads.ts'
import { hostScope } from '../run/executor/variables.ts'
import { readHosts, type Reading } from '../run/read-hosts.ts'
import type { NodeFacts } from './check.ts'
import { Dialling } from './dialling.ts'

/** Connects to each host once, and changes nothing there. */
export async function collectFacts(
  given: Reading,
  hosts: string[],
  facts: FactName[],
): Promise<{ nodes: NodeFacts[]; errors: { host: string; error: ErrorData }[] }> {
  const wanted = new Map(
    hosts.map((host) => {
      const scope = hostScope({ inventory: given.inventory, settings: given.settings }, host)
      return [host, [scope.get('node_ip') ?? [scope.get('ip'), scope.get('ip6')]].flat().flatMap(wordsOf)]
    }),
  )
  const dialling = facts.includes('dials') ? new Dialling(hosts, given.settings.forks) : undefined
  const others = facts.filter((fact) => !dialling || (fact !== 'ports' && fact !== 'dials'))
  const { answers, errors } = await readHosts('doctor', given, hosts, async (client, host): Promise<NodeFacts> => {
    const read = async () => {
      const health = await client.read(reads.nodeHealth, { facts: others })
      return {
        ...health,
        missing: { ...health.missing },
        host,
        wanted: wanted.get(host)!,
        clockAhead: health.now - Date.now(),
      }
    }
    return dialling ? dialling.around(host, client, read) : read()
  })
  if (given.signal?.aborted) throw new NodemendError('interrupted', 'the checks were interrupted')
  return { nodes: answers.map((node) => dialling?.addTo(node) ?? node), errors }
}

/** A list, or its items with commas between them. */
export function wordsOf(value: unknown): string[] {
  return [value ?? []].flat().flatMap((item) => String(item).match(/[^\s,]+/g) ?? [])
}
