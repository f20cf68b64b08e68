import { loadAll } from 'js-yaml'
import { isDict } from '../../protocol/data.ts'

/** Every reader of the topology goes through the same few manifests, and parsing is most of what that costs. */
const parsed = new Map<string, unknown>()
const MOST_KEPT = 200

/** The first mapping in a YAML or JSON text, if it holds one. Like Kubernetes, it bears a repeated key. */
export function parseObject<T>(text = ''): T | undefined {
  if (!parsed.has(text)) {
    if (parsed.size >= MOST_KEPT) parsed.clear()
    parsed.set(text, firstMapping(text))
  }
  return structuredClone(parsed.get(text)) as T | undefined
}

function firstMapping(text: string): unknown {
  try {
    return loadAll(text, { json: true }).find(isDict)
  } catch {
    return undefined
  }
}
