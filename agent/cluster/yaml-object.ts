import { loadAll } from 'js-yaml'
import { isDict } from '../../protocol/data.ts'

/** The first mapping in a YAML or JSON text, if it holds one. Like Kubernetes, it bears a repeated key. */
export function parseObject<T>(text: string | undefined): T | undefined {
  try {
    return loadAll(text ?? '', { json: true }).find(isDict) as T | undefined
  } catch {
    return undefined
  }
}
