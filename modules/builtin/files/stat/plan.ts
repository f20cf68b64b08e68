import type { FileInfo, Host } from '#agent/api/host.ts'
import type { Planner } from '#agent/api/plan.ts'
import type { Dict } from '#lib/data.ts'
import { hashFile, statFacts } from '../describe.ts'
import { expandPath } from '../paths.ts'
import type * as specs from './spec.ts'

const FLAG_NAMES: Record<string, string> = {
  A: 'noatime',
  a: 'append',
  c: 'compressed',
  C: 'nocow',
  d: 'nodump',
  D: 'dirsync',
  e: 'extents',
  E: 'encrypted',
  i: 'immutable',
  I: 'indexed',
  j: 'journalled',
  N: 'inline',
  S: 'synchronous',
}

export const stat: Planner<typeof specs.stat> = async (args, host) => {
  if (!args.path) return { result: { stat: { exists: false } } }
  const path = expandPath(host, args.path)
  const info = args.follow ? host.files.stat(path) : host.files.lstat(path)
  if (!info) return { result: { stat: { exists: false } } }

  const access = accessTo(info.type === 'link' ? host.files.stat(path) : info, host)
  const isHashed = args.get_checksum && info.type === 'file' && access.readable
  const ask = async (...argv: string[]) => {
    const outcome = host.live && info.stats ? await host.query([...argv, host.files.absolute(path)]) : undefined
    return outcome?.rc === 0 ? outcome.stdout : ''
  }
  const [mime, flags] = await Promise.all([
    args.get_mime && ask('file', '--brief', '--mime').then(parseMime),
    args.get_attributes && ask('lsattr', '-vd').then(parseFlags),
  ])
  const facts = {
    exists: true,
    ...(await statFacts(host, path, info)),
    ...access,
    blocks: info.stats?.blocks,
    block_size: info.stats?.blksize,
    device_type: info.stats?.rdev,
    ...(info.type === 'link' && { lnk_target: info.target, lnk_source: host.files.realpath(path) }),
    ...(isHashed && { checksum: await hashFile(host, path, args.checksum_algorithm) }),
    ...mime,
    ...flags,
  }
  return { result: { stat: facts } }
}

/** By the mode, the user and the user's own group. */
function accessTo(info: FileInfo | undefined, { user }: Host) {
  let bits = 0
  if (info && user.uid === 0) bits = info.type === 'directory' || info.mode & 0o111 ? 7 : 6
  else if (info) bits = info.mode >> (info.uid === user.uid ? 6 : info.gid === user.gid ? 3 : 0)
  return { readable: (bits & 4) !== 0, writeable: (bits & 2) !== 0, executable: (bits & 1) !== 0 }
}

function parseMime(output: string): Dict {
  const [, mimetype = 'unknown', charset = 'unknown'] = /^(\S+); charset=(\S+)/.exec(output) ?? []
  return { mimetype, charset }
}

function parseFlags(output: string): Dict {
  const [, version = null, column = ''] = /^\s*(\d+)\s+(\S+)/.exec(output) ?? []
  const letters = column.replaceAll('-', '')
  return { version, attr_flags: letters, attributes: letters.split('').flatMap((letter) => FLAG_NAMES[letter] ?? []) }
}
