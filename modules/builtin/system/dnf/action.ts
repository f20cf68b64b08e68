import type { Action } from '#controller/run/executor/action.ts'
import { refreshThenRun } from '../refresh-first.ts'
import * as specs from './spec.ts'

export const dnf: Action<typeof specs.dnf> = (args, context) =>
  refreshThenRun(
    'dnf',
    context,
    args.update_cache && (() => context.call(specs.dnfRefresh, args)),
    Boolean(args.name) && ((stale) => context.call(specs.dnf, { ...args, stale })),
  )
