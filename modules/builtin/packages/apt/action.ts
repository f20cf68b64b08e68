import type { Action } from '#controller/run/executor/action.ts'
import { badArguments } from '#lib/errors.ts'
import { withPackageFiles } from '../package-files.ts'
import { refreshLists } from './refresh.ts'
import * as specs from './spec.ts'

/** Several steps, since what is due can be planned only once the lists are fresh. */
export const apt: Action<typeof specs.apt> = async (given, context) => {
  const args = { ...given, upgrade: given.upgrade === 'no' || given.upgrade === 'False' ? undefined : given.upgrade }
  const tasks = [args.name?.length, args.deb, args.upgrade].filter(Boolean).length
  if (tasks > 1 || (args.deb && args.state !== 'present')) {
    throw badArguments('apt takes one of `name`, `upgrade` and `deb`, which only installs', 'Split the task.')
  }
  const cleaned = args.clean ? await context.call(specs.aptClean, {}) : undefined
  if (cleaned && (cleaned.error || tasks === 0)) return cleaned
  const refreshed = args.update_cache || args.cache_valid_time > 0 ? await refreshLists(context, args) : undefined
  if (refreshed && (refreshed.error || (tasks === 0 && !args.autoremove))) return refreshed

  const stale = context.check && Boolean(refreshed?.changes.length)
  const wanted = { sources: args.deb?.split(',') ?? [], format: 'deb', validate_certs: true } as const
  const reply = await withPackageFiles(context, wanted, (packageFiles) =>
    context.call(specs.apt, { ...args, stale, packageFiles }),
  )
  return { ...reply, result: { cache_updated: false, ...refreshed?.result, ...reply.result } }
}
