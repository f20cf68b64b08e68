import type { Change, Planner } from '#agent/api/plan.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { refuse } from '#lib/errors.ts'
import { foldersOf } from '../data-folders.ts'
import { requireHeld } from '../own-member.ts'
import type * as specs from './spec.ts'

export const setEtcdDataAside: Planner<typeof specs.setEtcdDataAside> = (args, host) => {
  const etcd = findEtcd(host)
  if (!etcd) return { result: { skipped: true, msg: 'This host runs no etcd member' } }
  requireHeld(host, 'before its data is set aside')
  const { member, before, restored } = foldersOf(etcd, host.runId)
  const has = (path: string) => host.files.lstat(path) !== undefined
  if (args.restored && !has(restored)) {
    // This step was broken off after its last rename.
    if (has(member)) return {}
    refuse(`${restored} is missing`, 'Start the restore again with `run`.')
  }
  const changes: Change[] = has(member) && !has(before) ? [{ kind: 'move', path: member, to: before }] : []
  return { changes: args.restored ? [...changes, { kind: 'move', path: restored, to: member }] : changes }
}
