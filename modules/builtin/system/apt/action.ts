import type { Action } from '#controller/run/executor/action.ts'
import { refreshThenRun } from '../refresh-first.ts'
import * as specs from './spec.ts'

export const apt: Action<typeof specs.apt> = async (args, context) => {
  const work = Boolean(args.name ?? args.deb ?? args.upgrade ?? args.autoremove)
  const reply = await refreshThenRun(
    'apt',
    context,
    (args.update_cache || args.cache_valid_time > 0) && (() => context.call(specs.aptRefresh, args)),
    work && ((stale) => context.call(specs.apt, { ...args, stale })),
  )
  return { ...reply, result: { cache_updated: false, ...reply.result } }
}
