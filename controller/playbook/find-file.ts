import { existsSync, readdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import { orUndefined } from '#lib/data.ts'
import type { Place } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import { kindOf } from '../files/disk.ts'
import { findCollection, type ModuleSearch } from '../python/index.ts'
import { invalid } from './fields.ts'

/** The first of the folders that holds `name`. `what` is for the error: "task file", "role". */
export function findIn(folders: string[], name: string, what: string, place: Place): string {
  const kind = what === 'role' ? 'directory' : 'file'
  const paths = pathsIn(folders, name)
  const found = paths.find((path) => kindOf(path) === kind)
  if (found) return found
  const parents = paths.map((path) => dirname(path))
  const neighbours = parents.flatMap((parent) => namesIn(parent, kind))
  const hint = [didYouMean(basename(name), neighbours), `Looked in ${parents.join(', ')}.`]
  throw invalid(`There is no ${what} \`${name}\``, place, hint.filter(Boolean).join(' '))
}

/** A role or a playbook, by its full name or through the `collections` keyword. */
export function findInCollections(kind: 'roles' | 'playbooks', name: string, search: ModuleSearch): string | undefined {
  const fullNames = /^\w+\.\w+\.[\w.]+$/.test(name)
    ? [name]
    : /^\w+$/.test(name)
      ? search.collections.map((each) => `${each}.${name}`)
      : []
  const paths = fullNames.flatMap((fullName) => {
    const parts = fullName.split('.')
    const top = findCollection(parts.splice(0, 2).join('.'), search)
    return top ? (kind === 'roles' ? [''] : ['.yml', '.yaml']).map((ending) => join(top, kind, ...parts) + ending) : []
  })
  return paths.find(kindOf)
}

/** A task's source file or folder, in `folder` below each directory of the search path, or else in the directory itself. */
export function findSource(searchPath: readonly string[], folder: string, name: string, place: Place): string {
  const folders = sourceFolders(searchPath, folder)
  return pathsIn(folders, name).find(existsSync) ?? findIn(folders, name, 'source file', place)
}

export function sourceFolders(searchPath: readonly string[], folder: string): string[] {
  return searchPath.flatMap((dir) => [join(dir, folder), dir])
}

function pathsIn(folders: string[], name: string): string[] {
  return [...new Set(folders.map((folder) => resolve(folder, name.replace(/^~(?=\/)/, homedir()))))]
}

function namesIn(folder: string, kind: 'file' | 'directory'): string[] {
  return orUndefined(() => readdirSync(folder).filter((name) => kindOf(resolve(folder, name)) === kind)) ?? []
}
