import { NodemendError } from '../../../protocol/errors.ts'
import { parseArgs } from '../../../protocol/modules/spec.ts'
import * as specs from '../../../protocol/modules/system/packages.ts'
import type { Dict } from '../../../protocol/data.ts'
import type { Action, ActionContext, ActionReply } from '../action.ts'

const STATES = { installed: 'present', removed: 'absent', present: 'present', absent: 'absent', latest: 'latest' }

export const anyPackage: Action<typeof specs.anyPackage> = async ({ use, ...args }, context) => {
  const given = { ...args, state: STATES[args.state] }
  const manager = use === 'auto' ? (await context.call('package_manager', {})).result.name : use
  if (manager === 'apt') return apt(parseArgs(specs.apt, given), context)
  if (manager === 'dnf' || manager === 'yum') return dnf(parseArgs(specs.dnf, given), context)
  if (!context.live) return { result: { skipped: true, msg: 'Packages need a running host' } }
  throw new NodemendError('task-failed', 'The host has neither apt, dnf nor yum', {
    hint: 'Call its package manager with `command`.',
  })
}

export const apt: Action<typeof specs.apt> = async (args, context) => {
  const work = Boolean(args.name ?? args.deb ?? args.upgrade ?? args.autoremove)
  const reply = await refreshThenRun('apt', args, args.update_cache || args.cache_valid_time > 0, work, context)
  return { ...reply, result: { cache_updated: false, ...reply.result } }
}

export const dnf: Action<typeof specs.dnf> = (args, context) =>
  refreshThenRun('dnf', args, args.update_cache, Boolean(args.name), context)

/** Two steps, since what is due can be planned only once the lists are fresh. */
async function refreshThenRun(
  module: string,
  args: Dict,
  refresh: boolean,
  work: boolean,
  { call, check }: ActionContext,
): Promise<ActionReply> {
  if (!refresh && !work) {
    throw new NodemendError('invalid-argument', `${module} has nothing to do`, {
      hint: 'Give `name` or `update_cache`.',
    })
  }
  if (!refresh) return call(module, args)
  const first = await call(`${module}_refresh`, args)
  if (!work || first.error) return first
  const second = await call(module, { ...args, stale: check && first.changes.length > 0 })
  const changed = second.changes.length > 0
  return { ...second, result: { ...first.result, ...second.result, changed } }
}
