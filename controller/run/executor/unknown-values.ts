import type { Dict } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import type { TaskResult } from '#protocol/messages.ts'
import { LazyMapping } from '../../template/index.ts'

// What a preview cannot know is neither empty nor undefined: reading it throws, and no `default` catches that.

/** A symbol, so that it survives a copy of the result and stays out of events. */
const UNKNOWN = Symbol('unknown')

interface UnknownPart {
  reason: string
  /** The keys that may be read all the same. */
  known: string[]
}

type Marked = TaskResult & { [UNKNOWN]?: UnknownPart }

export function withUnknown(result: TaskResult, reason: string, known: string[]): Marked {
  return { ...result, [UNKNOWN]: { reason, known } }
}

/** A result as templates see it. */
export function asRegistered(result: Marked): unknown {
  const items = Array.isArray(result.results) ? (result.results as Marked[]) : []
  const part = result[UNKNOWN] ?? unknownPartOfLoop(items)
  if (!part) return result
  const values: Dict = items.length > 0 ? { ...result, results: items.map(asRegistered) } : result
  const round = ['ansible_loop_var', 'ansible_index_var'].flatMap((key) => [key, result[key]])
  const unknown = () => unknownValue(part.reason)
  return new LazyMapping(unknown, (key) => (part.known.includes(key) || round.includes(key) ? values[key] : unknown()))
}

/** Until it is set again. It is not enumerable, so that only a template which names it meets it. */
export function setUnknown(variables: Dict, name: string, reason: string): void {
  Object.defineProperty(variables, name, {
    get: () => unknownValue(reason),
    set(value: unknown) {
      Object.defineProperty(variables, name, { value, enumerable: true, writable: true })
    },
    enumerable: false,
    configurable: true,
  })
}

function unknownPartOfLoop(items: Marked[]): UnknownPart | undefined {
  const reason = items.find((item) => item?.[UNKNOWN])?.[UNKNOWN]!.reason
  if (reason === undefined) return undefined
  const knows = (item: Marked, key: string) => item[UNKNOWN]?.known.includes(key) ?? true
  const known = ['changed', 'failed', 'skipped'].filter((key) => items.every((item) => knows(item, key)))
  if (items.some((item) => knows(item, 'changed') && item.changed)) known.push('changed')
  return { reason, known: ['results', ...known] }
}

function unknownValue(reason: string): never {
  throw new NodemendError('unknown-value', reason)
}
