// The lookups that only rearrange their terms, mostly for `with_*` loops.
import { parseKeyValues } from '../../files/key-value.ts'
import { toBoolean } from '../filters/general.ts'
import { product, zip } from '../filters/lists.ts'
import { memberAtPath } from '../values/access.ts'
import { takesMany } from '../values/call.ts'
import { percentFormat } from '../values/format.ts'
import { entriesOf, valueAt } from '../values/lazy.ts'
import { checkItems, checkNesting, failed } from '../values/limits.ts'
import { picker } from '../values/random.ts'
import { toText } from '../values/text.ts'
import { asMapping, asString, isList, isMapping, itemsOf, truthy, wrongType } from '../values/types.ts'
import { defined, tuple, Undefined, type Builtins, type Call } from '../values/values.ts'
import { optionsOf, toInteger, UNSET } from './options.ts'

const nested = takesMany('', (terms) => product(listsOf(terms)).map(flatten))

export const listLookups: Builtins = {
  dict: takesMany('', (terms) =>
    flatten(terms)
      .flatMap(entriesOf)
      .map(([key, value]) => ({ key, value })),
  ),
  flattened: takesMany('', (terms) => flattenAll(terms, 0)),
  indexed_items: takesMany('', (terms) => flatten(terms).map((item, index) => tuple([index, item]))),
  items: takesMany('', flatten),
  list: takesMany('', (terms) => [...terms]),
  nested,
  cartesian: nested,
  random_choice: takesMany('', (terms) => (terms.length === 0 ? [] : [terms[picker()(terms.length)]])),
  sequence: (call) => (call.args.length > 0 ? call.args : ['']).flatMap((term) => sequence(call, toText(term))),
  subelements: takesMany('', subelements),
  together: takesMany('', (terms) => zip(listsOf(terms), Math.max, null).map(flatten)),
}

export function flatten(terms: readonly unknown[]): unknown[] {
  return terms.flatMap((term) => (isList(term) ? term : [term]))
}

function listsOf(terms: readonly unknown[]): unknown[][] {
  if (terms.length === 0) throw failed('The lookup needs at least one list.')
  return terms.map((term) => flatten([defined(term)]))
}

function flattenAll(terms: readonly unknown[], depth: number): unknown[] {
  checkNesting(depth)
  return terms.flatMap((term) => (isList(term) ? flattenAll(itemsOf(term), depth + 1) : [term]))
}

function sequence(call: Call, term: string): string[] {
  const short = /^(?:(?<start>\d+)-)?(?<end>\d+)(?:\/(?<stride>\d+))?(?::(?<format>.+))?$/.exec(term.trim())?.groups
  const { values, rest } = short ? { values: short, rest: '' } : parseKeyValues(term)
  const inline = Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined))
  const defaults = { start: 1, stride: 1, format: '%d', end: UNSET, count: UNSET }
  const { start, stride, format, end, count } = optionsOf(call, defaults, inline)
  if (rest !== '' || (end === undefined) === (count === undefined))
    throw failed('`sequence` needs either `end` or `count`.', 'Write it as `start=1 end=5` or `1-5`.')
  if (stride === 0) return []
  const steps = count === undefined ? (toInteger(end, 'end') - start) / stride : undefined
  const length = steps === undefined ? toInteger(count, 'count') : Math.floor(steps) + 1
  if ((steps ?? length) < 0) throw failed('The `stride` of `sequence` leads away from its end.')
  return Array.from({ length: checkItems(length) }, (_, index) => percentFormat(format, start + index * stride))
}

/** Unlike the filter, it takes the list out of its parent, and passes over the results of skipped tasks. */
function subelements([source, path, flags = {}]: readonly unknown[]): unknown[] {
  const isSkipped = (item: unknown) => truthy(valueAt(asMapping(item), 'skipped'))
  if (isMapping(source) && isSkipped(source)) return []
  const parents = isMapping(source) ? entriesOf(source).map(([, value]) => value) : itemsOf(source)
  return parents.flatMap((item) => {
    if (isSkipped(item)) return []
    const children = memberAtPath(item, asString(path))
    if (children instanceof Undefined) {
      if (toBoolean(valueAt(asMapping(flags), 'skip_missing') ?? false)) return []
      throw failed(
        `An item has no \`${toText(path)}\`.`,
        'Add `{ skip_missing: true }` as a third term if that is fine.',
      )
    }
    if (!isList(children)) throw wrongType(`a list as \`${toText(path)}\``, children)
    const parent = without(item, asString(path).split('.'))
    return children.map((child) => tuple([parent, child]))
  })
}

function without(dict: unknown, [first, ...rest]: string[]): unknown {
  const kept = entriesOf(dict).filter(([key]) => key !== first || rest.length > 0)
  return Object.fromEntries(kept.map(([key, value]) => [key, key === first ? without(value, rest) : value]))
}
