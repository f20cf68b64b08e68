import { realpathSync } from 'node:fs'
import { posix } from 'node:path'
import { compileGlob } from '#lib/glob.ts'
import { expandHome, isFile, kindOf, listDirectory, statIfThere } from '../../files/disk.ts'
import { takes } from '../values/call.ts'
import { failed } from '../values/limits.ts'
import { asString, isList, itemsOf } from '../values/types.ts'
import { tuple, type Builtin, type Builtins } from '../values/values.ts'

export const pathFilters: Builtins = {
  basename: onPath((path) => path.slice(path.lastIndexOf('/') + 1)),
  commonpath: takes('paths', (paths) => {
    const [first, ...others] = itemsOf(paths).map((path) => normalize(asString(path)).split('/'))
    if (!first || others.some((parts) => (parts[0] === '') !== (first[0] === '')))
      throw failed('`commonpath` needs paths that are all absolute or all relative.')
    const end = first.findIndex((part, index) => others.some((parts) => parts[index] !== part))
    return (end < 0 ? first : first.slice(0, end)).join('/') || (first[0] === '' ? '/' : '')
  }),
  dirname: onPath((path) => path.slice(0, path.lastIndexOf('/') + 1).replace(/(?<=[^/])\/+$/, '')),
  expanduser: onPath(expandHome),
  expandvars: onPath((path) =>
    path.replace(/\$(\w+|\{[^}]*\})/g, (whole, name: string) => {
      const bare = name.replace(/[{}]/g, '')
      return Object.hasOwn(process.env, bare) ? process.env[bare]! : whole
    }),
  ),
  fileglob: onPath((pattern) => expandGlob(pattern).filter(isFile)),
  normpath: onPath(normalize),
  path_join: takes('paths', (paths) => (isList(paths) ? paths : [paths]).map(asString).reduce(joinTwo, '')),
  realpath: onPath((path) => (statIfThere(path) ? realpathSync(path) : posix.resolve(path))),
  relpath: takes('path start?', (path, start = '.') => posix.relative(asString(start), asString(path)) || '.'),
  splitext: onPath((path) => {
    const extension = /[^/.][^/]*(\.[^/.]*)$/.exec(path)?.[1] ?? ''
    return tuple([path.slice(0, path.length - extension.length), extension])
  }),
  win_basename: onPath((path) => /[^\\/]*$/.exec(splitDrive(path)[1])![0]),
  win_dirname: onPath((path) => {
    const [drive, rest] = splitDrive(path)
    return drive + rest.replace(/[^\\/]*$/, '').replace(/(?<=[^\\/])[\\/]+$/, '')
  }),
  win_splitdrive: onPath((path) => tuple(splitDrive(path))),
}

/** The paths that exist, sorted. A wildcard does not match a leading dot. */
function expandGlob(pattern: string): string[] {
  const [, folder, name] = /^(.*\/)?(.*)$/s.exec(pattern)!
  if (!/[*?[]/.test(pattern)) return statIfThere(pattern) ? [pattern] : []
  const folders = folder === undefined ? [''] : expandGlob(folder.slice(0, -1) || '/').map((path) => joinTwo(path, ''))
  return folders.flatMap((start) => namesMatching(start || '.', name!).map((found) => start + found))
}

export function namesMatching(folder: string, glob: string): string[] {
  if (kindOf(folder) !== 'directory') return []
  const matcher = compileGlob(glob)
  return listDirectory(folder).filter((name) => matcher.test(name) && (glob.startsWith('.') || !name.startsWith('.')))
}

function normalize(path: string): string {
  return posix.normalize(path).replace(/(?<=.)\/$/, '')
}

function splitDrive(path: string): [string, string] {
  const drive = /^(?:.:|[\\/]{2}[^\\/]*[\\/]?[^\\/]*)/.exec(path)?.[0] ?? ''
  return [drive, path.slice(drive.length)]
}

function onPath(run: (path: string) => unknown): Builtin {
  return takes('path', (path) => run(asString(path)))
}

function joinTwo(start: string, next: string): string {
  if (next.startsWith('/')) return next
  return start === '' || start.endsWith('/') ? start + next : `${start}/${next}`
}
