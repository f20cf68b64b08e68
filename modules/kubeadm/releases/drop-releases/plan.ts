import { basename, dirname } from 'node:path'
import type { Planner } from '#agent/api/plan.ts'
import { fetchedFolder } from '../programs.ts'
import type * as specs from './spec.ts'

/** Only the holder of the host's lock knows that those of other runs are left over. */
export const dropReleases: Planner<typeof specs.dropReleases> = (_args, host) => {
  const own = fetchedFolder(host)
  const isAlone = host.files.list(dirname(own)).every((name) => name === basename(own))
  const path = isAlone || host.leftovers().lock?.run === host.runId ? dirname(own) : own
  return host.files.lstat(path) ? { changes: [{ kind: 'remove', path, discard: true, bookkeeping: true }] } : {}
}
