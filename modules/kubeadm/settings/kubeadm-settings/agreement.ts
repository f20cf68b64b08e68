// Which settings may go into a ConfigMap, which is one for all nodes.
import { isDeepStrictEqual } from 'node:util'
import { setField } from '#agent/formats/fields.ts'
import type { Dict } from '#lib/data.ts'
import { leavesOf } from '../config-text.ts'
import type { NodeSettings } from './spec.ts'

type Entry = [at: string[], value: unknown]

/**
 * The arguments for a component that all these nodes were given alike, and the names of the settings that they were not.
 * Unless the nodes are `complete`, nothing is known of the others.
 */
export function agreementOn(component: string, nodes: NodeSettings[], complete: boolean) {
  const given = nodes.map(({ settings }) => entriesOf(settings[component] ?? {}))
  const isShared = (entry: Entry) =>
    complete && given.every((entries) => entries.some((other) => isDeepStrictEqual(other, entry)))
  const shared: Record<string, Dict> = { flags: {}, feature_gates: {}, volumes: {}, config: {} }
  for (const [at, value] of given[0]?.filter(isShared) ?? []) setField(shared, at, value)
  const own = given.flat().flatMap((entry) => (isShared(entry) ? [] : entry[0].slice(1).join('.')))
  return { shared, own: [...new Set(own)] }
}

/** A volume counts as a whole. */
function entriesOf({ volumes = {}, ...others }: Record<string, Dict>): Entry[] {
  return [...leavesOf(others), ...Object.entries(volumes).map(([name, volume]): Entry => [['volumes', name], volume])]
}
