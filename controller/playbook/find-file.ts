import { readdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, resolve } from 'node:path'
import type { Place } from '../../protocol/errors.ts'
import { didYouMean } from '../../protocol/suggest.ts'
import { kindOf } from '../files/disk.ts'
import { invalid } from './fields.ts'

/** The first of the folders that holds `name`. `what` is for the error: "task file", "role". */
export function findIn(folders: string[], name: string, what: string, place: Place): string {
  const kind = what === 'role' ? 'directory' : 'file'
  const paths = [...new Set(folders.map((folder) => resolve(folder, name.replace(/^~(?=\/)/, homedir()))))]
  const found = paths.find((path) => kindOf(path) === kind)
  if (found) return found
  const parents = paths.map((path) => dirname(path))
  const neighbours = parents.flatMap((parent) => namesIn(parent, kind))
  const hint = [didYouMean(basename(name), neighbours), `Looked in ${parents.join(', ')}.`]
  throw invalid(`There is no ${what} \`${name}\``, place, hint.filter(Boolean).join(' '))
}

function namesIn(folder: string, kind: 'file' | 'directory'): string[] {
  try {
    return readdirSync(folder).filter((name) => kindOf(resolve(folder, name)) === kind)
  } catch {
    return []
  }
}
