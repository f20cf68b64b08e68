// Reads values whose parts are evaluated on first use, and turns them into plain data.
import { isDict, oncePerKey, type Dict } from '#lib/data.ts'
import { isError } from '#lib/errors.ts'
import { Verbatim } from '../../files/verbatim.ts'
import { isSecretName } from '../../secrets/index.ts'
import { checkNesting, failed, HEAVY_STEP, spend } from './limits.ts'
import { asMapping, isList, isMapping, itemsOf, keysOf } from './types.ts'
import { defined, LazyMapping, NO_ELSE, OMIT, TemplateObject, Time, Tuple, Undefined, type Mapping } from './values.ts'

type Container = Dict | unknown[]

const lazyContainers = new WeakSet<object>()
const holdsVerbatim = new WeakMap<object, boolean>()
const holdsTemplate = new WeakMap<object, boolean>()

export function isTemplate(value: unknown): value is string {
  return typeof value === 'string' && /\{[{%#]/.test(value)
}

export function hasTemplate(value: unknown): boolean {
  return holds(value, isTemplate, holdsTemplate, 0)
}

/** A value of a data layer as templates see it: the same, but for each Verbatim. */
export function readData(value: unknown): unknown {
  if (typeof value !== 'object') return value
  if (value instanceof Verbatim) return value.text
  return isContainer(value) && holds(value, isVerbatim, holdsVerbatim, 0) ? mapLazily(value, readData) : value
}

/** A value of a templated layer, which the names in `path` lead to. Each template in it is evaluated when it is first read. */
export function readTemplated(
  value: unknown,
  path: string[],
  evaluate: (source: string, isSecret: boolean) => unknown,
): unknown {
  if (isTemplate(value)) return evaluate(value, path.some(isSecretName))
  if (!isContainer(value) || !hasTemplate(value)) return readData(value)
  return mapLazily(value, (item, key) => readTemplated(item, [...path, key], evaluate))
}

/** A copy that `append` and the like may change, while other hosts and tasks keep the original. */
export function privateCopy(value: unknown): unknown {
  if (isFlatList(value)) return [...itemsOf(value)]
  if (isContainer(value)) return mapLazily(value, privateCopy)
  if (!(value instanceof LazyMapping)) return value
  const copyOf = oncePerKey((key) => privateCopy(valueAt(value, key)))
  return new LazyMapping(value.keys, copyOf)
}

/** A plain copy with nothing lazy, undefined or omitted in it. `omit` itself gives undefined. */
export function finish(value: unknown, depth = 0): unknown {
  if (typeof value !== 'object') return value === OMIT ? undefined : value
  checkNesting(depth)
  spend(HEAVY_STEP)
  if (isList(value)) {
    spend(value.length)
    return value.map((item) => finish(item, depth + 1)).filter((item) => item !== undefined)
  }
  if (isMapping(value)) {
    const entries = entriesOf(value).map(([key, item]) => [key, finish(item, depth + 1)])
    return Object.fromEntries(entries.filter(([, item]) => item !== undefined))
  }
  if (value instanceof Time) return value.text
  if (value instanceof TemplateObject)
    throw failed(`A ${value.kind} is not a value.`, 'Call it, or read one of its attributes.')
  if (value instanceof Verbatim) return value.text
  return value === NO_ELSE ? '' : defined(value)
}

function isContainer(value: unknown): value is Container {
  return isList(value) || isDict(value)
}

/** Such as a group of thousands of hosts, where a getter for each would be slow. */
function isFlatList(value: unknown): boolean {
  return (
    isList(value) &&
    !(value instanceof Tuple) &&
    !lazyContainers.has(value) &&
    value.every((item) => typeof item !== 'object')
  )
}

function isVerbatim(value: unknown): boolean {
  return value instanceof Verbatim
}

function holds(
  value: unknown,
  wanted: (item: unknown) => boolean,
  known: WeakMap<object, boolean>,
  depth: number,
): boolean {
  if (!isContainer(value)) return wanted(value)
  if (lazyContainers.has(value)) return false
  let answer = known.get(value)
  if (answer === undefined) {
    checkNesting(depth)
    answer = Object.values(value).some((item) => holds(item, wanted, known, depth + 1))
    known.set(value, answer)
  }
  return answer
}

/** An ordinary list or dict, made of getters, so that no filter needs to know about laziness. */
function mapLazily(source: Container, convert: (item: unknown, key: string) => unknown): Container {
  const target: Container = source instanceof Tuple ? new Tuple() : isList(source) ? [] : {}
  for (const key of Object.keys(source)) {
    spend(HEAVY_STEP)
    const set = (value: unknown) => setKey(target, key, value)
    const get = () => {
      const value = convert((source as Dict)[key], key)
      set(value)
      return value
    }
    Object.defineProperty(target, key, { get, set, enumerable: true, configurable: true })
  }
  lazyContainers.add(target)
  return target
}

export function valueAt(mapping: Mapping, key: string): unknown {
  if (!(mapping instanceof LazyMapping)) return Object.hasOwn(mapping, key) ? mapping[key] : undefined
  try {
    return readData(mapping.get(key))
  } catch (error) {
    if (isError(error, 'undefined-variable')) return new Undefined(error.message, () => error.hint)
    throw error
  }
}

export function entriesOf(value: unknown): [string, unknown][] {
  const mapping = asMapping(value)
  const entries = keysOf(mapping).map((key): [string, unknown] => [key, valueAt(mapping, key)])
  return entries.filter(([, item]) => item !== undefined)
}

/** Unlike an assignment, this treats `__proto__` as any other key. */
export function setKey(container: Dict | unknown[], key: string, value: unknown): void {
  Object.defineProperty(container, key, { value, enumerable: true, writable: true, configurable: true })
}
