import { createHash } from 'node:crypto'
import type { Dict } from '../../../../protocol/data.ts'
import { formatMode } from '../../../formats/mode.ts'
import type { FileInfo, Host } from '../../../host/host.ts'
import { lookUpGroup, lookUpUser } from '../../../host/users.ts'

const PERMISSIONS = {
  rusr: 0o400,
  wusr: 0o200,
  xusr: 0o100,
  rgrp: 0o40,
  wgrp: 0o20,
  xgrp: 0o10,
  roth: 0o4,
  woth: 0o2,
  xoth: 0o1,
  isuid: 0o4000,
  isgid: 0o2000,
}

export function digest(algorithm: string, bytes: Uint8Array): string {
  return createHash(algorithm).update(bytes).digest('hex')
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
  const { owner = String(uid), group = String(gid) } = await namesOf(host, info)
  return { state: stateOf(info), mode: `0${info.mode.toString(8).padStart(3, '0')}`, uid, gid, owner, group, size }
}

/** What stat and find register. */
export async function statFacts(host: Host, path: string, info: FileInfo): Promise<Dict> {
  const { type, mode, uid, gid, size, stats } = info
  const { owner, group } = await namesOf(host, info)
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
    ...Object.fromEntries(Object.entries(PERMISSIONS).map(([name, bit]) => [name, (mode & bit) !== 0])),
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
let rootsNames: Names | undefined

async function namesOf(host: Host, info: FileInfo): Promise<Names> {
  if (!host.live || info.uid !== 0 || info.gid !== 0) return lookUpNames(host, info)
  return (rootsNames ??= await lookUpNames(host, info))
}

async function lookUpNames(host: Host, { uid, gid }: FileInfo): Promise<Names> {
  return { owner: (await lookUpUser(host, String(uid)))?.name, group: (await lookUpGroup(host, String(gid)))?.name }
}
