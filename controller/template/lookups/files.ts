// The lookups that read the controller's files.
import { lstatSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import type { Dict } from '#lib/data.ts'
import { accountName } from '../../files/accounts.ts'
import { kindOf, listDirectory, statIfThere } from '../../files/disk.ts'
import { readTextFile } from '../../files/text.ts'
import { entriesOf } from '../values/lazy.ts'
import { checkItems, failed } from '../values/limits.ts'
import { toText } from '../values/text.ts'
import { asString, isMapping } from '../values/types.ts'
import { SETTINGS, type Builtins, type Call } from '../values/values.ts'
import { flatten } from './lists.ts'
import { optionsOf, termsOf, UNSET } from './options.ts'
import { candidatesFor, findFile, globFiles, type Subfolder } from './search-path.ts'

export const fileLookups: Builtins = {
  file: (call) => {
    const { lstrip, rstrip } = optionsOf(call, { lstrip: false, rstrip: true })
    return call.args.map((name) => {
      const text = readNamed(call, name)
      const start = lstrip ? text.trimStart() : text
      return rstrip ? start.trimEnd() : start
    })
  },
  fileglob: (call) => termsOf(call).flatMap((pattern) => globFiles(pattern, call.frame.run.scope.searchPath)),
  filetree: (call) => {
    const found = new Map<string, Dict>()
    for (const term of termsOf(call)) {
      const root = candidatesFor(term, 'files', call.frame.run.scope.searchPath).find(statIfThere)
      if (root && kindOf(root) === 'directory') addTree(root, '', found)
    }
    return [...found.values()]
  },
  first_found: (call) => firstFound(call, ''),
  template: (call) => {
    // The last two have no effect in ansible-core 2.19 either.
    const defaults = { ...SETTINGS, template_vars: UNSET, convert_data: UNSET, jinja2_native: UNSET }
    const { template_vars, convert_data: _, jinja2_native: __, ...settings } = optionsOf(call, defaults)
    const options = { ...settings, values: Object.fromEntries(entriesOf(template_vars ?? {})) }
    const { scope } = call.frame.run
    return call.args.map((name) => scope.runFile(findFile(asString(name), 'templates', scope.searchPath), options))
  },
  unvault: (call) => termsOf(call).map((name) => readNamed(call, name)),
}

export function readNamed({ frame }: Call, name: unknown): string {
  return readTextFile(findFile(asString(name), 'files', frame.run.scope.searchPath))
}

export function firstFound(call: Call, subfolder: Subfolder): string[] {
  const terms = flatten(flatten(call.args))
  const tried: string[] = []
  let maySkip = false
  for (const term of terms.length > 0 ? terms : [{}]) {
    const inline = isMapping(term) ? Object.fromEntries(entriesOf(term)) : { files: term }
    const { files = [], paths = [], skip } = optionsOf(call, { files: UNSET, paths: UNSET, skip: false }, inline)
    const folders = namesIn(paths, /[,:;]/)
    const names = namesIn(files, /[,;]/)
    maySkip ||= skip
    const inFolders = folders.flatMap((folder) => names.map((file) => join(folder, file)))
    for (const name of folders.length > 0 ? inFolders : names) {
      const found = candidatesFor(name, subfolder, call.frame.run.scope.searchPath).find(statIfThere)
      if (found) return [found]
      tried.push(name)
    }
  }
  if (maySkip) return []
  throw failed(`None of these files was found: ${tried.join(', ')}.`, 'Add `skip: true` if that is fine.')
}

function namesIn(value: unknown, separator: RegExp): string[] {
  return flatten([value])
    .flatMap((item) => toText(item).split(separator))
    .filter(Boolean)
}

/** A folder's own entries come before those below it, and folders before files. The first tree that has a path wins. */
function addTree(root: string, folder: string, found: Map<string, Dict>): void {
  const entries = listDirectory(join(root, folder))
    .map((name) => ({ path: join(folder, name), stats: lstatSync(join(root, folder, name)) }))
    .sort((a, b) => Number(b.stats.isDirectory()) - Number(a.stats.isDirectory()))
  checkItems(found.size + entries.length)
  for (const { path, stats } of entries) {
    const { uid, gid, mode, size, mtimeMs, ctimeMs } = stats
    const state = stats.isSymbolicLink() ? 'link' : stats.isDirectory() ? 'directory' : stats.isFile() && 'file'
    if (!state || found.has(path)) continue
    found.set(path, {
      root,
      path,
      state,
      ...(state !== 'directory' && { src: state === 'link' ? readlinkSync(join(root, path)) : join(root, path) }),
      uid,
      gid,
      owner: accountName('passwd', uid),
      group: accountName('group', gid),
      mode: `0${(mode & 0o7777).toString(8).padStart(3, '0')}`,
      size,
      mtime: mtimeMs / 1000,
      ctime: ctimeMs / 1000,
    })
  }
  for (const { path, stats } of entries) if (stats.isDirectory()) addTree(root, path, found)
}
