import type { Planner } from '#agent/api/plan.ts'
import { updateNote } from '../note.ts'
import type * as specs from './spec.ts'

export const finishEtcdRecovery: Planner<typeof specs.finishEtcdRecovery> = async ({ replaced }, host) => {
  const note = replaced
    ? { replaced: (await host.etcd().status()).memberId }
    : { rebuild: undefined, forced: undefined }
  return { changes: updateNote(host, note) }
}
