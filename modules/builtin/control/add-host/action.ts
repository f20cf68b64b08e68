import { isDeepStrictEqual } from 'node:util'
import type { Action } from '#controller/run/executor/action.ts'
import { withoutTemplating } from '../without-templating.ts'
import type * as specs from './spec.ts'

export const addHost: Action<typeof specs.addHost> = ({ name, groups, ...vars }, { inventory }) => {
  const state = () => [inventory.hostNames.length, inventory.groupsOf(name), inventory.varsOf(name)]
  const before = state()
  inventory.addHost(name, groups, withoutTemplating(vars) as typeof vars)
  return {
    result: { changed: !isDeepStrictEqual(before, state()), add_host: { host_name: name, groups, host_vars: vars } },
  }
}
