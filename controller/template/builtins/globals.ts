// The functions that every template has.
import { isError } from '#lib/errors.ts'
import { pairsOf } from '../values/access.ts'
import { oneOf, takes, takesMany } from '../values/call.ts'
import { checkItems, failed } from '../values/limits.ts'
import { toText } from '../values/text.ts'
import { datetime, formatTime, localDatetime } from '../values/time.ts'
import { asInteger, asString, truthy } from '../values/types.ts'
import { Namespace, orUndefined, TemplateObject, Undefined, type Builtin, type Call } from '../values/values.ts'
import { builtinNamed } from './registry.ts'

const FUNCTIONS = new Map<string, Builtin>([
  ['range', takes('start stop? step?', range)],
  ['dict', (call) => orUndefined(() => Object.fromEntries(entriesFrom(call)))],
  ['namespace', (call) => new Namespace(new Map(entriesFrom(call)))],
  ['now', takes('utc? fmt?', now)],
  ['cycler', takesMany('', cycler)],
  ['joiner', takes('sep?', joiner)],
  [
    'undef',
    takes('hint?', (hint) => new Undefined(hint ? toText(hint) : 'A mandatory variable has not been overridden.')),
  ],
  ['lookup', (call) => callLookup(call, false)],
  ['query', (call) => callLookup(call, true)],
  ['q', (call) => callLookup(call, true)],
])

export function globalNamed(name: string): TemplateObject | undefined {
  const call = FUNCTIONS.get(name)
  return call && new TemplateObject('function', { call })
}

function range(first: unknown, second?: unknown, step: unknown = 1): number[] {
  const [start, stop] = second === undefined ? [0, asInteger(first)] : [asInteger(first), asInteger(second)]
  const stride = asInteger(step)
  if (stride === 0) throw failed('The step of a range cannot be zero.')
  return Array.from({ length: checkItems(Math.ceil((stop - start) / stride)) }, (_, index) => start + index * stride)
}

function entriesFrom({ name, args, named }: Call): [string, unknown][] {
  if (args.length > 1) throw failed(`\`${name}\` got too many arguments.`)
  return [...args.flatMap(pairsOf), ...named]
}

function now(utc: unknown, format: unknown): unknown {
  const time = truthy(utc) ? datetime(Date.now()) : localDatetime(Date.now())
  return truthy(format) ? formatTime(asString(format), new Date(time.milliseconds), Date.now()) : time
}

function cycler(items: readonly unknown[]): TemplateObject {
  if (items.length === 0) throw failed('`cycler` needs values to cycle through.')
  let turn = 0
  const next = takes('', () => items[turn++ % items.length])
  const reset = takes('', () => {
    turn = 0
    return null
  })
  const attribute = (name: string) => {
    if (name === 'next' || name === 'reset')
      return new TemplateObject('function', { call: name === 'next' ? next : reset })
    return name === 'current' ? items[turn % items.length] : undefined
  }
  return new TemplateObject('cycler', { attribute })
}

function joiner(separator: unknown = ', '): TemplateObject {
  let calls = 0
  return new TemplateObject('joiner', { call: takes('', () => (calls++ === 0 ? '' : separator)) })
}

/** `lookup()` and `query()` in a template. */
function callLookup(call: Call, isQuery: boolean): unknown {
  const [first, ...args] = call.args
  const name = asString(first)
  const named = new Map(call.named)
  const wantList = isQuery || truthy(named.get('wantlist') ?? false)
  const errors = named.get('errors') ?? 'strict'
  const isStrict = oneOf({ strict: true, warn: false, ignore: false }, errors, '`errors` of a lookup')
  named.delete('wantlist')
  named.delete('errors')
  try {
    const found = orUndefined(() => builtinNamed('lookup', name)({ name, args, named, frame: call.frame })) as
      unknown[] | Undefined
    if (wantList || found instanceof Undefined || found.length === 0) return found
    if (found.every((item) => typeof item === 'string')) return found.join(',')
    return found.length === 1 ? found[0] : found
  } catch (error) {
    if (isStrict || !isError(error, 'template-failed')) throw error
    return wantList ? [] : null
  }
}
