// Finds and applies filters, tests and lookups by name.
import { NodemendError } from '#lib/errors.ts'
import { mistyped } from '#lib/suggest.ts'
import { isKnownSecret, rememberReportedSecrets, rememberSecret } from '../../secrets/index.ts'
import { addressFilters } from '../filters/addresses.ts'
import { communityFilters } from '../filters/community.ts'
import { cryptoFilters } from '../filters/crypto.ts'
import { dictFilters } from '../filters/dicts.ts'
import { encodingFilters } from '../filters/encodings.ts'
import { generalFilters } from '../filters/general.ts'
import { listFilters } from '../filters/lists.ts'
import { numberFilters } from '../filters/numbers.ts'
import { pathFilters } from '../filters/paths.ts'
import { regexFilters } from '../filters/regex.ts'
import { selectionFilters } from '../filters/selection.ts'
import { stringFilters } from '../filters/strings.ts'
import { subnetFilters } from '../filters/subnets.ts'
import { tableFilters } from '../filters/tables.ts'
import { timeFilters } from '../filters/times.ts'
import { configLookups } from '../lookups/config.ts'
import { dnsLookups } from '../lookups/dns.ts'
import { fileLookups } from '../lookups/files.ts'
import { listLookups } from '../lookups/lists.ts'
import { passwordLookups } from '../lookups/passwords.ts'
import { programLookups } from '../lookups/programs.ts'
import { tableLookups } from '../lookups/tables.ts'
import { variableLookups } from '../lookups/variables.ts'
import { takes } from '../values/call.ts'
import { checkSize, Mismatch } from '../values/limits.ts'
import { toText } from '../values/text.ts'
import { NO_ELSE, Undefined, type Builtin, type Builtins, type Call } from '../values/values.ts'
import { addressTests } from './address-tests.ts'
import { pathTests } from './path-tests.ts'
import { tests } from './tests.ts'

type Kind = 'filter' | 'test' | 'lookup'

/** The `keep_keys` and the like of ansible.utils are not those of community.general. */
const COLLECTION = /^(?:ansible\.(?:builtin|legacy|utils(?!\.\w+_keys$)|netcommon)|community\.(?:general|crypto))\./
const TAKES_UNDEFINED = new Set(['default', 'd', 'mandatory', 'ternary', 'type_debug', 'defined', 'undefined'])

/** What these give tells nothing of their input that is worth hiding. */
const KEEP_NO_SECRET = ['ternary', 'type_debug', 'dirname', 'basename']
const PARSERS = ['from_json', 'from_yaml', 'from_yaml_all', 'from_ini']

const TABLES: Record<Kind, Map<string, Builtin>> = {
  filter: tableOf(
    addressFilters,
    communityFilters,
    cryptoFilters,
    dictFilters,
    encodingFilters,
    generalFilters,
    listFilters,
    numberFilters,
    pathFilters,
    regexFilters,
    selectionFilters(apply),
    stringFilters,
    subnetFilters,
    tableFilters,
    timeFilters,
  ),
  test: tableOf(tests, addressTests, pathTests, { filter: namesBuiltin('filter'), test: namesBuiltin('test') }),
  lookup: tableOf(
    configLookups,
    dnsLookups,
    fileLookups,
    listLookups,
    passwordLookups,
    programLookups,
    tableLookups,
    variableLookups,
  ),
}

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
    if (!(error instanceof Mismatch)) throw error
    const message = `The ${kind} \`${call.name}\` expected ${error.expected}.`
    throw new NodemendError(error.code, message, { place: error.place })
  }
}

export function builtinNamed(kind: Kind, name: string): Builtin {
  const builtin = TABLES[kind].get(name) ?? TABLES[kind].get(shortName(name))
  if (builtin) return builtin
  const near = mistyped(name.split('.').at(-1)!, builtinNames(kind))
  const hint = near
    ? `Did you mean \`${near}\`?`
    : `Plugins in Python do not run. docs/templates.md lists the ${kind}s.`
  throw new NodemendError('invalid-template', `The ${kind} \`${name}\` is not supported.`, { hint })
}

export function hasLookup(name: string): boolean {
  return TABLES.lookup.has(shortName(name))
}

export function builtinNames(kind: Kind): string[] {
  return [...TABLES[kind].keys()]
}

/** The tests `is filter` and `is test`. */
function namesBuiltin(kind: Kind): Builtin {
  return takes('value', (name) => TABLES[kind].has(shortName(toText(name))))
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

/** What a filter makes of a secret is one too, and a parser may bring new ones to light. */
function rememberFiltered(filter: string, input: unknown, output: unknown): void {
  if (typeof input !== 'string') return
  const isParser = PARSERS.includes(filter)
  if (isParser) rememberReportedSecrets(output)
  const keepsSecret = isParser || (typeof output === 'string' && !KEEP_NO_SECRET.includes(filter))
  if (keepsSecret && isKnownSecret(input)) rememberSecret(output)
}
