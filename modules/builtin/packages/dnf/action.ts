import type { Action } from '#controller/run/executor/action.ts'
import { badArguments, refuseBoth } from '#lib/errors.ts'
import { withPackageFiles } from '../package-files.ts'
import * as specs from './spec.ts'

const FILE = /:\/\/|\.rpm$/

export const dnf: Action<typeof specs.dnf> = async (given, context) => {
  refuseBoth(given, 'best', 'nobest')
  const names = (given.name ?? []).flatMap((item) => item.split(',').flatMap((name) => name.trim() || []))
  const isRemoval = given.state ? ['absent', 'removed'].includes(given.state) : given.autoremove
  const sources = names.filter((name) => FILE.test(name))
  if (given.list && names.length > 0) throw badArguments('`name` and `list` exclude each other.', 'Keep one of them.')
  if (given.autoremove && !isRemoval)
    throw badArguments('`autoremove` only removes.', 'Use it alone, or with `state: absent`.')
  if (isRemoval && sources.length > 0) throw badArguments(`dnf cannot remove a file.`, 'Give the name of its package.')
  const args = {
    ...given,
    name: names.filter((name) => !FILE.test(name)),
    state: isRemoval ? 'absent' : given.state,
  } as const

  const refresh = () => context.call(specs.dnfRefresh, args)
  const refreshed = args.update_cache ? await refresh() : undefined
  if (refreshed && (refreshed.error || (names.length === 0 && !args.list))) return refreshed
  return withPackageFiles(
    context,
    { sources, format: 'rpm', validate_certs: args.validate_certs },
    async (packageFiles) => {
      const run = (isFresh: boolean) =>
        context.call(specs.dnf, { ...args, packageFiles, refreshed: isFresh, stale: isFresh && context.check })
      const reply = await run(args.update_cache)
      if (!reply.result.needsRefresh) return reply
      const late = await refresh()
      return late.error ? late : run(true)
    },
  )
}
