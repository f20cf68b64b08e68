import { loadAll } from 'js-yaml'
import { isDict, orUndefined } from '#lib/data.ts'

/** Every reader of the topology goes through the same few manifests, and parsing is most of what that costs. */
const parsed = new Map<string, unknown>()
const MOST_KEPT = 200

/** The first mapping in a YAML or JSON text, if it holds one. Like Kubernetes, it accepts a repeated key. */
export function parseObject<T>(text = ''): T | undefined {
  if (!parsed.has(text)) {
    if (parsed.size >= MOST_KEPT) parsed.clear()
    const object = orUndefined(() => loadAll(text, { json: true }).find(isDict))
    parsed.set(text, object)
  }
  return structuredClone(parsed.get(text)) as T | undefined
}
