// The lookups that read variables, the environment and the inventory.
import { selectHosts, splitPattern } from '../../files/host-patterns.ts'
import { regexFor } from '../filters/regex.ts'
import { member } from '../values/access.ts'
import { oneOf, takesMany } from '../values/call.ts'
import { contains, equals } from '../values/compare.ts'
import { entriesOf } from '../values/lazy.ts'
import { checkNesting, failed } from '../values/limits.ts'
import { asMapping, asString, isList, isMapping, itemsOf, keysOf, truthy, wrongType } from '../values/types.ts'
import { defined, missing, type Builtins, type Call } from '../values/values.ts'
import { optionsOf, termsOf, UNSET } from './options.ts'

const NAME_MATCHERS: Record<string, (name: string, pattern: string) => boolean> = {
  prefix: (name, pattern) => name.startsWith(pattern),
  suffix: (name, pattern) => name.endsWith(pattern),
  regex: (name, pattern) => name.search(regexFor(pattern, false, false)) >= 0,
}

export const variableLookups: Builtins = {
  env: takesMany('default?', (terms, fallback = '') =>
    terms.map(asString).map((name) => (Object.hasOwn(process.env, name) ? process.env[name] : fallback)),
  ),
  inventory_hostnames: (call) => {
    const entries = entriesOf(call.frame.variable('groups') ?? {})
    const groups = new Map(entries.map(([name, hosts]) => [name, itemsOf(hosts).map(asString)]))
    const hostsOf = (group: string) => groups.get(group) ?? []
    const hosts = new Map(hostsOf('all').map((host) => [host, true]))
    const localhostFor = (name: string) => (['localhost', '127.0.0.1', '::1'].includes(name) ? name : undefined)
    return selectHosts(
      { hosts, groups, hostsOf, localhostFor },
      splitPattern(termsOf({ ...call, args: call.args.flat() })),
    )
  },
  merge_variables: (call) => call.args.map((pattern) => mergeVariables(call, asString(pattern))),
  varnames: (call) =>
    termsOf(call).flatMap((pattern) =>
      call.frame.run.scope.names().filter((name) => NAME_MATCHERS.regex!(name, pattern)),
    ),
  vars: (call) => {
    const { default: fallback } = optionsOf(call, { default: UNSET })
    return call.args.map(asString).map((name) => {
      const value = call.frame.variable(name)
      if (value !== undefined) return value
      return fallback === undefined
        ? missing(`\`${name}\` is undefined.`, name, () => call.frame.run.scope.names())
        : fallback
    })
  },
}

/** The variables whose names match, in the order of those names: this host's, or those of each host in the `groups`. */
function mergeVariables(call: Call, pattern: string): unknown {
  const options = optionsOf(call, { pattern_type: 'regex', override: 'error', initial_value: UNSET, groups: UNSET })
  const matches = oneOf(NAME_MATCHERS, options.pattern_type, '`pattern_type`')
  const mayOverride = oneOf({ error: false, warn: true, ignore: true }, options.override, '`override`')
  const chosen = (names: string[]) => names.filter((name) => matches(name, pattern)).sort()
  const groups = [options.groups].flat()
  const isInGroups = (host: unknown) =>
    groups.some((group) => group === 'all' || contains(member(host, 'group_names'), group))
  const values = truthy(options.groups)
    ? entriesOf(call.frame.variable('hostvars')).flatMap(([, host]) =>
        isInGroups(host) ? chosen(keysOf(asMapping(host))).map((name) => member(host, name)) : [],
      )
    : chosen(call.frame.run.scope.names()).map((name) => call.frame.variable(name))

  const merge = (low: unknown, high: unknown, path: string[]): unknown => {
    checkNesting(path.length)
    if (isList(low) && isList(high)) return [...low, ...high]
    if (isMapping(low) && isMapping(high)) {
      const merged = new Map(entriesOf(low))
      for (const [key, value] of entriesOf(high))
        merged.set(key, merged.has(key) ? merge(merged.get(key), value, [...path, key]) : value)
      return Object.fromEntries(merged)
    }
    if (path.length === 0) throw failed(`The variables that match \`${pattern}\` are not all lists or all dicts.`)
    if (mayOverride || equals(low, high)) return high
    throw failed(
      `Two variables give \`${path.join('.')}\` different values.`,
      "Add `override='ignore'` if that is fine.",
    )
  }
  return values.reduce((result, value) => {
    if (!isList(defined(value)) && !isMapping(value)) throw wrongType('a list or a dict to merge', value)
    return result === null ? value : merge(result, value, [])
  }, options.initial_value ?? null)
}
