import { realpathSync } from 'node:fs'
import { posix } from 'node:path'
import { expandHome, statIfThere } from '../../files/disk.ts'
import { takes } from '../values/call.ts'
import { asString, isList } from '../values/types.ts'
import { tuple, type Builtin, type Builtins } from '../values/values.ts'

export const pathFilters: Builtins = {
  basename: onPath((path) => path.slice(path.lastIndexOf('/') + 1)),
  dirname: onPath((path) => path.slice(0, path.lastIndexOf('/') + 1).replace(/(?<=[^/])\/+$/, '')),
  expanduser: onPath(expandHome),
  normpath: onPath((path) => posix.normalize(path).replace(/(?<=.)\/$/, '')),
  path_join: takes('paths', (paths) => (isList(paths) ? paths : [paths]).map(asString).reduce(joinTwo, '')),
  realpath: onPath((path) => (statIfThere(path) ? realpathSync(path) : posix.resolve(path))),
  relpath: takes('path start?', (path, start = '.') => posix.relative(asString(start), asString(path)) || '.'),
  splitext: onPath((path) => {
    const extension = /[^/.][^/]*(\.[^/.]*)$/.exec(path)?.[1] ?? ''
    return tuple([path.slice(0, path.length - extension.length), extension])
  }),
}

function onPath(run: (path: string) => unknown): Builtin {
  return takes('path', (path) => run(asString(path)))
}

function joinTwo(start: string, next: string): string {
  if (next.startsWith('/')) return next
  return start === '' || start.endsWith('/') ? start + next : `${start}/${next}`
}
