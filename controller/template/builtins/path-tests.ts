// The tests of the controller's own files.
import { lstatSync } from 'node:fs'
import { orUndefined } from '#lib/data.ts'
import { isFile, kindOf, readRange, statIfThere } from '../../files/disk.ts'
import { isVault } from '../../files/vault.ts'
import { takes } from '../values/call.ts'
import { asString } from '../values/types.ts'
import type { Builtin, Builtins } from '../values/values.ts'

const alsoWithIs: Builtins = {
  abs: onPath((path) => path.startsWith('/')),
  file: onPath(isFile),
  link: onPath(isLink),
  mount: onPath((path) => {
    const [own, parent] = [statIfThere(path), statIfThere(`${path}/..`)]
    return !isLink(path) && parent !== undefined && (own?.dev !== parent.dev || own.ino === parent.ino)
  }),
  same_file: takes('a b', (...paths) => {
    const [a, b] = paths.map(asString).map(statIfThere)
    return a !== undefined && a.dev === b?.dev && a.ino === b.ino
  }),
}
const directory = onPath((path) => kindOf(path) === 'directory')

export const pathTests: Builtins = {
  ...alsoWithIs,
  ...Object.fromEntries(Object.entries(alsoWithIs).map(([name, test]) => [`is_${name}`, test])),
  directory,
  is_dir: directory,
  exists: onPath((path) => statIfThere(path) !== undefined),
  link_exists: onPath((path) => isLink(path) || statIfThere(path) !== undefined),
  vaulted_file: onPath((path) => isVault(readRange(path, 0, 64).toString('latin1'))),
}

function onPath(test: (path: string) => boolean): Builtin {
  return takes('path', (path) => test(asString(path)))
}

function isLink(path: string): boolean {
  return orUndefined(() => lstatSync(path).isSymbolicLink()) ?? false
}
