import { isDeepStrictEqual } from 'node:util'
import { isDict } from '../../../protocol/data.ts'
import type { addHostSpec, groupBySpec } from '../../../protocol/modules/control.ts'
import { Verbatim } from '../../files/verbatim.ts'
import { hasTemplate } from '../../template/index.ts'
import type { ControlAction } from './context.ts'

export const addHost: ControlAction<typeof addHostSpec> = ({ name, groups, ...vars }, { inventory }) => {
  const state = () => [inventory.hostNames.length, inventory.groupsOf(name), inventory.varsOf(name)]
  const before = state()
  inventory.addHost(name, groups, asData(vars) as typeof vars)
  return {
    result: { changed: !isDeepStrictEqual(before, state()), add_host: { host_name: name, groups, host_vars: vars } },
  }
}

export const groupBy: ControlAction<typeof groupBySpec> = ({ key, parents }, { inventory, host }) => {
  const [group, ...above] = [key, ...parents].map((name) => name.replaceAll(' ', '-')) as [string, ...string[]]
  const changed = !inventory.groupsOf(host).includes(group)
  inventory.addToGroup(host, group, above)
  return { result: { changed, add_group: group, parent_groups: above } }
}

/** Inventory variables are templates, and these values may have come from a host. */
function asData(value: unknown): unknown {
  if (typeof value === 'string') return hasTemplate(value) ? new Verbatim(() => value) : value
  if (Array.isArray(value)) return value.map(asData)
  return isDict(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, asData(item)])) : value
}
