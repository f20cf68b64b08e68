// The lookups that read variables, the environment and the inventory.
import { selectHosts, splitPattern } from '../../files/host-patterns.ts'
import { regexFor } from '../filters/regex.ts'
import { takesMany } from '../values/call.ts'
import { entriesOf } from '../values/lazy.ts'
import { asString, itemsOf } from '../values/types.ts'
import { missing, type Builtins } from '../values/values.ts'
import { optionsOf, termsOf, UNSET } from './options.ts'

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
  varnames: (call) =>
    termsOf(call).flatMap((pattern) =>
      call.frame.run.scope.names().filter((name) => name.search(regexFor(pattern, false, false)) >= 0),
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
