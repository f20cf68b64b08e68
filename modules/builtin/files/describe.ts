import { createHash } from 'node:crypto'
import type { FileInfo, Host } from '#agent/api/host.ts'
import { formatMode } from '#agent/formats/mode.ts'
import { lookUpGroup, lookUpUser } from '#agent/os/users.ts'
import type { Dict } from '#lib/data.ts'
import { hashPieces } from '#lib/pieces.ts'

/** The names of the nine permission bits, from the highest. */
const PERMISSIONS = ['rusr', 'wusr', 'xusr', 'rgrp', 'wgrp', 'xgrp', 'roth', 'woth', 'xoth']

export function digest(algorithm: string, bytes: Uint8Array): string {
  return createHash(algorithm).update(bytes).digest('hex')
}

export async function hashFile({ files }: Host, path: string, algorithm: string): Promise<string> {
  return (await hashPieces(files.pieces(path), algorithm))[algorithm]!
}

export function stateOf(info: FileInfo | undefined): 'absent' | 'directory' | 'file' | 'hard' | 'link' {
  if (!info) return 'absent'
  if (info.type === 'link' || info.type === 'directory') return info.type
  return (info.stats?.nlink ?? 1) > 1 ? 'hard' : 'file'
}

/** What a module that writes registers about its path. */
export async function pathFacts(host: Host, path: string): Promise<Dict> {
  const info = host.files.lstat(path)
  if (!info) return { state: 'absent' }
  const { uid, gid, size } = info
  const { owner = String(uid), group = String(gid) } = await findOwnerNames(host, info)
  return { state: stateOf(info), mode: `0${info.mode.toString(8).padStart(3, '0')}`, uid, gid, owner, group, size }
}

/** A plan's `result`, which reads the path once the changes have been made. */
export function withPathFacts(host: Host, path: string, fields: Dict): () => Promise<Dict> {
  return async () => ({ ...fields, ...(await pathFacts(host, path)) })
}

/** What stat and find register. */
export async function statFacts(host: Host, path: string, info: FileInfo): Promise<Dict> {
  const { type, mode, uid, gid, size, stats } = info
  const { owner, group } = await findOwnerNames(host, info)
  return {
    path,
    mode: formatMode(mode),
    isdir: type === 'directory',
    isreg: type === 'file',
    islnk: type === 'link',
    ischr: stats?.isCharacterDevice() ?? false,
    isblk: stats?.isBlockDevice() ?? false,
    isfifo: stats?.isFIFO() ?? false,
    issock: stats?.isSocket() ?? false,
    uid,
    gid,
    pw_name: owner,
    gr_name: group,
    size,
    inode: stats?.ino ?? 0,
    dev: stats?.dev ?? 0,
    nlink: stats?.nlink ?? 1,
    ...timesOf(info),
    ...Object.fromEntries(PERMISSIONS.map((name, at) => [name, (mode & (0o400 >> at)) !== 0])),
    isuid: (mode & 0o4000) !== 0,
    isgid: (mode & 0o2000) !== 0,
  }
}

/** In seconds. */
export function timesOf({ modified, stats }: FileInfo): Record<'atime' | 'mtime' | 'ctime', number> {
  return {
    atime: (stats?.atimeMs ?? modified) / 1000,
    mtime: modified / 1000,
    ctime: (stats?.ctimeMs ?? modified) / 1000,
  }
}

interface Names {
  owner?: string
  group?: string
}

/** Most files are root's, and a run may add or rename any account but that one. */
let namesOfRoot: Names | undefined

async function findOwnerNames(host: Host, info: FileInfo): Promise<Names> {
  if (!host.live || info.uid !== 0 || info.gid !== 0) return lookUpNames(host, info)
  return (namesOfRoot ??= await lookUpNames(host, info))
}

async function lookUpNames(host: Host, { uid, gid }: FileInfo): Promise<Names> {
  return { owner: (await lookUpUser(host, String(uid)))?.name, group: (await lookUpGroup(host, String(gid)))?.name }
}
