import type { Planner } from '#agent/api/plan.ts'
import { unique, type Dict } from '#lib/data.ts'
import { compileGlob } from '#lib/glob.ts'
import type * as specs from './spec.ts'
import { chosenSubsets } from './subsets.ts'

export const setup: Planner<typeof specs.setup> = async (args, host) => {
  const collectors = chosenSubsets(args.gather_subset).flatMap(({ fromFiles = [], live = [] }) =>
    host.live ? [...fromFiles, ...live] : fromFiles,
  )
  // The last to name a fact keeps it, so that an interface called `dns` hides nothing.
  const gathered: Dict = Object.assign(
    {},
    ...(await Promise.all(unique(collectors).map(async (collect) => collect(host, args)))),
  )
  const named = Object.entries(gathered).map(([name, value]) => [`ansible_${name}`, value])
  const all: Dict = { ...Object.fromEntries(named), gather_subset: args.gather_subset, module_setup: true }
  const patterns = args.filter.flatMap((glob) => [compileGlob(glob), compileGlob(`ansible_${glob}`)])
  const wanted = (name: string) => patterns.length === 0 || patterns.some((pattern) => pattern.test(name))
  const names = Object.keys(all).filter((name) => all[name] !== undefined && wanted(name))
  return { result: { ansible_facts: Object.fromEntries(names.toSorted().map((name) => [name, all[name]])) } }
}
