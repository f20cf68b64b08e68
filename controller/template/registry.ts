import { NodemendError } from '../../protocol/errors.ts'
import { didYouMean } from '../../protocol/suggest.ts'
import type { Builtin, Builtins, Call } from './call.ts'
import { addressFilters } from './filters/addresses.ts'
import { dictFilters } from './filters/dicts.ts'
import { encodingFilters } from './filters/encodings.ts'
import { generalFilters } from './filters/general.ts'
import { listFilters } from './filters/lists.ts'
import { numberFilters } from './filters/numbers.ts'
import { pathFilters } from './filters/paths.ts'
import { regexFilters } from './filters/regex.ts'
import { selectionFilters } from './filters/selection.ts'
import { stringFilters } from './filters/strings.ts'
import { checkSize } from './limits.ts'
import { lookups } from './lookups.ts'
import { rememberFiltered } from './secrets.ts'
import { tests } from './tests.ts'
import { NO_ELSE, Undefined } from './values.ts'

type Kind = 'filter' | 'test' | 'lookup'

const COLLECTION = /^ansible\.(?:builtin|legacy|utils|netcommon)\./
const TAKES_UNDEFINED = new Set(['default', 'd', 'mandatory', 'ternary', 'defined', 'undefined'])

// Filled on first use: some of these modules import this one in turn.
let tables: Record<Kind, Map<string, Builtin>> | undefined

/** Applies a filter or a test. An undefined value passes through it, so a `default` further on still works. */
export function apply(kind: 'filter' | 'test', call: Call): unknown {
  const builtin = builtinNamed(kind, call.name)
  const absent = call.args.find(isAbsent) ?? (call.named.size > 0 ? [...call.named.values()].find(isAbsent) : undefined)
  if (absent && !TAKES_UNDEFINED.has(shortName(call.name))) return absent
  try {
    const output = checkSize(builtin(call))
    rememberFiltered(shortName(call.name), call.args[0], output)
    return output
  } catch (error) {
    if (error instanceof Undefined) return error
    if (error instanceof NodemendError && error.message.startsWith('Expected ')) {
      error.message = `The ${kind} \`${call.name}\` e${error.message.slice(1)}`
    }
    throw error
  }
}

export function builtinNamed(kind: Kind, name: string): Builtin {
  const table = tableFor(kind)
  const builtin = table.get(name) ?? table.get(shortName(name))
  if (builtin) return builtin
  const hint = didYouMean(name.split('.').at(-1)!, table.keys())
  throw new NodemendError('invalid-template', `The ${kind} \`${name}\` is not supported.`, { hint })
}

export function hasBuiltin(kind: Kind, name: string): boolean {
  return tableFor(kind).has(shortName(name))
}

export function tableFor(kind: Kind): Map<string, Builtin> {
  tables ??= {
    filter: tableOf(
      addressFilters,
      dictFilters,
      encodingFilters,
      generalFilters,
      listFilters,
      numberFilters,
      pathFilters,
      regexFilters,
      selectionFilters,
      stringFilters,
    ),
    test: tableOf(tests),
    lookup: tableOf(lookups),
  }
  return tables[kind]
}

function tableOf(...groups: Builtins[]): Map<string, Builtin> {
  return new Map(groups.flatMap((group) => Object.entries(group)))
}

function shortName(name: string): string {
  return name.replace(COLLECTION, '')
}

function isAbsent(value: unknown): boolean {
  return value instanceof Undefined && value !== NO_ELSE
}
