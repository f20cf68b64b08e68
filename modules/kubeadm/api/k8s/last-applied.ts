// What `apply` adds to a patch: a record of the definition, by which the next one knows what to take away.
import { isDeepStrictEqual } from 'node:util'
import type { KubeObject } from '#agent/formats/kube-objects.ts'
import { isDict, parseJson, type Dict } from '#lib/data.ts'

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration'
/** The first of these that an item has tells it from the others of its list. */
const MERGE_KEYS = ['mountPath', 'devicePath', 'containerPort', 'port', 'ip', 'name', 'type', 'uid', 'topologyKey']

export function withRecord<T extends KubeObject>(wanted: T): T {
  const sorted = (_: string, value: unknown) =>
    isDict(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value
  const annotations = { ...wanted.metadata.annotations, [LAST_APPLIED]: JSON.stringify(wanted, sorted) }
  return { ...wanted, metadata: { ...wanted.metadata, annotations } }
}

/** The patched object without what was applied last time and is no longer wanted. What others have set stays. */
export function withoutDropped(patched: KubeObject, existing: KubeObject, wanted: KubeObject): KubeObject {
  const last = parseJson(existing.metadata.annotations?.[LAST_APPLIED] ?? '')
  if (!isDict(last)) return patched
  return prune(patched, asStored(last), asStored({ ...wanted })) as KubeObject
}

/** The server keeps a Secret's `stringData` in its `data`. */
function asStored(object: Dict): Dict {
  if (object.kind !== 'Secret') return object
  return { ...object, data: { ...(object.data as Dict), ...(object.stringData as Dict) } }
}

function prune(stored: unknown, last: unknown, wanted: unknown): unknown {
  if (Array.isArray(stored) && Array.isArray(last)) {
    return stored.flatMap((item) => {
      const [before, now] = [last, wanted].map((list) => [list ?? []].flat().filter((other) => isSameItem(item, other)))
      if (before!.length > 0 && now!.length === 0) return []
      return [before!.length === 1 && now!.length === 1 ? prune(item, before![0], now![0]) : item]
    })
  }
  if (!isDict(stored) || !isDict(last)) return stored
  const entries = Object.entries(stored).flatMap(([key, value]) => {
    if (!Object.hasOwn(last, key)) return [[key, value]]
    const next = isDict(wanted) && Object.hasOwn(wanted, key) ? wanted[key] : undefined
    // Others add entries to these.
    const isShared = key === 'labels' || key === 'annotations'
    return next === undefined && !isShared ? [] : [[key, prune(value, last[key], next)]]
  })
  return Object.fromEntries(entries)
}

function isSameItem(item: unknown, other: unknown): boolean {
  const key = isDict(item) && MERGE_KEYS.find((name) => Object.hasOwn(item, name))
  return key && isDict(other) ? other[key] === item[key] : isDeepStrictEqual(item, other)
}
