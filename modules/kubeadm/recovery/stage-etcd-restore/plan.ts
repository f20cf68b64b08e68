import { dirname, join } from 'node:path'
import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { readWal } from '#agent/kubeadm/etcd-data.ts'
import type { LocalEtcd } from '#agent/kubeadm/local-etcd.ts'
import { asBookkeeping } from '#agent/kubeadm/repair-state.ts'
import { unitText } from '#agent/kubeadm/units.ts'
import { lookUpUser } from '#agent/os/users.ts'
import { foldersOf, RESTORED_PREFIX } from '../data-folders.ts'
import { requireEtcd, settingsOf } from '../own-member.ts'
import { updateNote } from '../note.ts'
import type * as specs from './spec.ts'

export const stageEtcdRestore: Planner<typeof specs.stageEtcdRestore> = async ({ snapshot, cluster }, host) => {
  const { files } = host
  const etcd = requireEtcd(host)
  const { member, restored } = foldersOf(etcd, host.runId)
  if (files.stat(restored)) return {}
  const { uid, gid } = files.stat(member) ?? files.stat(etcd.dataDir) ?? (await ownerOfUnit(host, etcd))
  const missing = (path: string): Change[] =>
    files.stat(path)
      ? []
      : [...missing(dirname(path)), { kind: 'mkdir', path, ...(path === etcd.dataDir && { mode: 0o700, uid, gid }) }]
  const { name } = settingsOf(etcd)
  return {
    changes: [
      ...missing(etcd.dataDir),
      ...asBookkeeping(await removeUnused(host, etcd.dataDir)),
      ...updateNote(host, { revision: cluster.revision }),
      { kind: 'etcd-restore', path: restored, uid, gid, snapshot: host.stream(snapshot), cluster, name },
    ],
  }
}

async function ownerOfUnit(host: Host, etcd: LocalEtcd): Promise<{ uid: number; gid: number }> {
  const name = etcd.runs === 'unit' && /^\s*User\s*=\s*(\S+)/m.exec(unitText(host.files, etcd.service))?.[1]
  return (name && (await lookUpUser(host, name))) || host.user
}

/** What a run that was broken off has restored, and no member has ever started from. It holds nothing but a backup. */
async function removeUnused({ files }: Host, dataDir: string): Promise<Change[]> {
  const changes: Change[] = []
  for (const name of files.list(dataDir).filter((each) => each.startsWith(RESTORED_PREFIX))) {
    const path = join(dataDir, name)
    const log = await readWal(files, join(path, 'wal')).catch(() => undefined)
    // The first election raises the term.
    if (log?.term === 1) changes.push({ kind: 'remove', path, discard: true })
  }
  return changes
}
