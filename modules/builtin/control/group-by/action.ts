import type { Action } from '#controller/run/executor/action.ts'
import type * as specs from './spec.ts'

export const groupBy: Action<typeof specs.groupBy> = ({ key, parents }, { inventory, host }) => {
  const [group, ...above] = [key, ...parents].map((name) => name.replaceAll(' ', '-')) as [string, ...string[]]
  const changed = !inventory.groupsOf(host).includes(group)
  inventory.addToGroup(host, group, above)
  return { result: { changed, add_group: group, parent_groups: above } }
}
