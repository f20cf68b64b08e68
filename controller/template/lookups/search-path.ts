// Finds the files that lookups and includes name.
import { statSync } from 'node:fs'
import { basename, dirname, isAbsolute, join } from 'node:path'
import { expandHome, isFile } from '../../files/disk.ts'
import { readTextFile } from '../../files/text.ts'
import { namesMatching } from '../filters/paths.ts'
import { failed } from '../values/limits.ts'
import { toText } from '../values/text.ts'
import { asString } from '../values/types.ts'

export type Subfolder = 'files' | 'templates' | 'vars' | ''

const sources = new Map<string, { version: string; text: string }>()

/** Where a name may be, in Ansible's order: each folder's subfolder, then the folder itself. */
export function candidatesFor(name: string, subfolder: Subfolder, folders: readonly string[]): string[] {
  const path = expandHome(name)
  if (isAbsolute(path)) return [path]
  return folders.flatMap((folder) => [join(folder, subfolder, path), join(folder, path)])
}

export function findFile(name: string, subfolder: Subfolder, folders: readonly string[]): string {
  const candidates = candidatesFor(name, subfolder, folders)
  const path = candidates.find(isFile)
  if (path === undefined) throw failed(`The file \`${name}\` was not found.`, `Looked for: ${candidates.join(', ')}.`)
  return path
}

/** For `include` and `import`, which may give a list of names to try. */
export function findTemplate(names: unknown, folders: readonly string[], optional: boolean): string | undefined {
  const candidates = [names].flat().flatMap((name) => candidatesFor(asString(name), 'templates', folders))
  const path = candidates.find(isFile)
  if (path === undefined && !optional)
    throw failed(`The template \`${toText(names)}\` was not found.`, `Looked for: ${candidates.join(', ')}.`)
  return path
}

/** Thousands of hosts render the same file, which may be a vault that is slow to open. */
export function readTemplate(path: string): string {
  if (!isFile(path)) return readTextFile(path)
  const { ino, size, ctimeNs } = statSync(path, { bigint: true })
  const version = `${ino} ${size} ${ctimeNs}`
  if (sources.get(path)?.version !== version) sources.set(path, { version, text: readTextFile(path) })
  return sources.get(path)!.text
}

/** The files that match in the first folder that has any. As in Ansible, only the last part may hold wildcards. */
export function globFiles(pattern: string, folders: readonly string[]): string[] {
  for (const folder of candidatesFor(dirname(pattern), 'files', folders)) {
    const paths = namesMatching(folder, basename(pattern))
      .map((name) => join(folder, name))
      .filter(isFile)
    if (paths.length > 0) return paths
  }
  return []
}
