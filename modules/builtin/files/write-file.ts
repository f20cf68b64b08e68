import { dirname, join } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import { formatLocalTime } from '#agent/formats/local-time.ts'
import { badArguments } from '#lib/errors.ts'
import type { Content } from '#lib/pieces.ts'
import { splitShellWords } from '#lib/shell-words.ts'
import type { Change } from '#protocol/change.ts'
import { attributesFor, makeFolders, type Wanted } from './attributes.ts'

/** Either may be a link to a folder of another name. */
const WATCHED_FOLDERS = ['/etc/kubernetes/manifests', '/etc/cni/net.d']

export interface Writing {
  wanted: Wanted
  backup?: boolean
  validate?: string
  secret?: boolean
  unsafe_writes?: boolean
  /** For the backup of a file that is too large for memory. */
  old?: Content
}

export interface Written {
  changes: Change[]
  backupFile?: string
}

/** Puts content at the path itself, in place of a symlink if there is one. Its folders must be resolved. */
export function writeFile(host: Host, path: string, content: string | Uint8Array | Content, options: Writing): Written {
  const present = host.files.lstat(path)
  const write: Change = {
    kind: 'write',
    path,
    content,
    replaceLink: present?.type === 'link',
    validate: options.validate ? validatorOf(options.validate) : undefined,
    secret: options.secret,
    inPlace: options.unsafe_writes || undefined,
    ...attributesFor(options.wanted, present?.type === 'file' ? present : { type: 'file' }),
  }
  const old = options.backup ? host.files.stat(path) : undefined
  if (old?.type !== 'file') return { changes: [write] }

  const { folders, backupFile } = placeForBackup(host, path)
  const owner = host.user.uid === 0 ? { uid: old.uid, gid: old.gid } : {}
  const copy = { path: backupFile, content: options.old ?? host.files.read(path)!, mode: old.mode, ...owner }
  const backup: Change[] = [...folders, { kind: 'write', ...copy, why: 'backup', secret: true }]
  if (options.old) return { changes: [...backup, write], backupFile }
  // The journal guards the old content meanwhile, and in this order a failed validation leaves no copy behind.
  return { changes: [write, ...backup], backupFile }
}

function validatorOf(command: string): string[] {
  if (command.includes('%s')) return splitShellWords(command)
  throw badArguments('`validate` has no `%s`.', 'Put `%s` where the command takes the path of the file to check.')
}

/** kubelet and the container runtime would load a copy that lies beside a manifest or a network configuration. */
function placeForBackup(host: Host, path: string): { folders: Change[]; backupFile: string } {
  const watched = WATCHED_FOLDERS.map((folder) => host.files.realpath(folder))
  const isWatched = /\/(?:manifests|net\.d)\//.test(path) || watched.includes(dirname(path))
  const folder = join(host.stateDir, 'backups')
  const stem = isWatched ? join(folder, path.slice(1).replaceAll('/', '_')) : path
  const stamp = formatLocalTime(new Date())
  let serial = process.pid
  while (host.files.lstat(`${stem}.${serial}.${stamp}~`)) serial++
  const folders = isWatched ? makeFolders(host, folder, { mode: '0700' }) : []
  return {
    folders: folders.map((change) => ({ ...change, bookkeeping: true })),
    backupFile: `${stem}.${serial}.${stamp}~`,
  }
}
