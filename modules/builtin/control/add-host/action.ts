import { isDeepStrictEqual } from 'node:util'
import { Verbatim } from '#controller/files/verbatim.ts'
import type { Action } from '#controller/run/executor/action.ts'
import { hasTemplate } from '#controller/template/index.ts'
import { isDict } from '#lib/data.ts'
import type * as specs from './spec.ts'

export const addHost: Action<typeof specs.addHost> = ({ name, groups, ...vars }, { inventory }) => {
  const state = () => [inventory.hostNames.length, inventory.groupsOf(name), inventory.varsOf(name)]
  const before = state()
  inventory.addHost(name, groups, withoutTemplating(vars) as typeof vars)
  return {
    result: { changed: !isDeepStrictEqual(before, state()), add_host: { host_name: name, groups, host_vars: vars } },
  }
}

/** Inventory variables are templates, and these values may have come from a host. */
function withoutTemplating(value: unknown): unknown {
  if (typeof value === 'string') return hasTemplate(value) ? new Verbatim(() => value) : value
  if (Array.isArray(value)) return value.map(withoutTemplating)
  return isDict(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withoutTemplating(item)]))
    : value
}
