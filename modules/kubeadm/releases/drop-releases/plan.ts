import type { Planner } from '#agent/api/plan.ts'
import { fetchedFolder } from '../programs.ts'
import type * as specs from './spec.ts'

export const dropReleases: Planner<typeof specs.dropReleases> = (_args, host) => {
  const path = fetchedFolder(host)
  return host.files.lstat(path) ? { changes: [{ kind: 'remove', path, discard: true, bookkeeping: true }] } : {}
}
