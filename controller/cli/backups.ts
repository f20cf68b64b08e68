import { resolve } from 'node:path'
import { NodemendError } from '#lib/errors.ts'
import { byteSize, count } from '#lib/words.ts'
import { listKnownBackups } from '../backups/folders.ts'
import { listBackups, type ListedBackup } from '../backups/list.ts'
import { verifyBackup, type Verified } from '../backups/verify.ts'
import { expandHome, kindOf } from '../files/disk.ts'
import { printJson } from '../report/json.ts'
import { Screen } from '../report/screen.ts'
import { dim, indent, styled, table, type Line } from '../report/text.ts'

const MINUTE = 60_000

export function list({ dir, json }: { dir?: string; json?: boolean }): void {
  const backups = dir === undefined ? listKnownBackups() : listFolder(resolve(expandHome(dir)))
  if (json) {
    for (const backup of backups)
      printJson({ type: 'backup', ...backup, created: new Date(backup.created).toISOString() })
    return
  }
  const header = ['MADE', 'AGE', 'CLUSTER', 'REVISION', 'SIZE', 'FILE'].map(dim)
  const none = [['There is no backup yet. `nodemend run backup-etcd` makes one.']]
  new Screen().print(backups.length > 0 ? table([header, ...backups.map(rowOf)]) : none)
}

export async function verify(path: string, { identity, json }: { identity?: string; json?: boolean }): Promise<void> {
  const verified = await verifyBackup(path, identity)
  if (json) return printJson({ type: 'verified-backup', path: resolve(path), ...verified })
  new Screen().print([[styled('green', '✓ '), `${path} is whole.`], ...indent(detailsOf(verified))])
}

function listFolder(folder: string): ListedBackup[] {
  if (kindOf(folder) === 'directory') return listBackups(folder)
  throw new NodemendError('unreadable-file', `${folder} is not a folder.`, { hint: 'Give --dir your `backup_dir`.' })
}

function rowOf({ created, cluster, revision, size, path }: ListedBackup): string[] {
  return [localTime(created), ageOf(created), cluster, String(revision), byteSize(size), path]
}

function detailsOf(verified: Verified): Line[] {
  if (verified.checked === 'name')
    return [['It matches the hash in its name. Add --identity FILE to check that your key opens it.']]
  if (verified.checked !== 'contents') return [["It is a plain snapshot of etcd, without a control plane's files."]]
  const { created, cluster, revision, etcdVersion, kubernetesVersion, host, members, files } = verified.index
  return table([
    [dim('made'), `${localTime(Date.parse(created))}, ${ageOf(Date.parse(created))} ago, on ${host}`],
    [dim('cluster'), kubernetesVersion ? `${cluster}, Kubernetes ${kubernetesVersion}` : cluster],
    [dim('etcd'), `${etcdVersion} at revision ${revision}, with ${count(members.length, 'member')}`],
    [dim('files'), String(files.filter(({ type }) => type === 'file').length)],
  ])
}

function localTime(time: number): string {
  return new Date(time).toLocaleString('sv', { dateStyle: 'short', timeStyle: 'short' })
}

function ageOf(time: number): string {
  const minutes = Math.trunc((Date.now() - time) / MINUTE)
  if (minutes < 120) return `${minutes}m`
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / 1440)}d`
}
