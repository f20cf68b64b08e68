import { readdirSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, isAbsolute, join } from 'node:path'
import { errnoOf } from '../../protocol/errors.ts'
import { failed } from './limits.ts'

export type Subfolder = 'files' | 'templates' | 'vars' | ''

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

/** The files that match in the first folder that has any. As in Ansible, only the last part may hold wildcards. */
export function globFiles(pattern: string, folders: readonly string[]): string[] {
  const matcher = globToRegex(basename(pattern))
  for (const folder of candidatesFor(dirname(pattern), 'files', folders)) {
    if (!statOf(folder)?.isDirectory()) continue
    const paths = readdirSync(folder)
      .filter((name) => matcher.test(name))
      .map((name) => join(folder, name))
      .filter(isFile)
    if (paths.length > 0) return paths.sort()
  }
  return []
}

export function expandHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, () => homedir())
}

export function isFile(path: string): boolean {
  return statOf(path)?.isFile() ?? false
}

export function statOf(path: string): ReturnType<typeof statSync> {
  try {
    return path.includes('\0') ? undefined : statSync(path, { throwIfNoEntry: false })
  } catch (error) {
    if (errnoOf(error) === 'ENOTDIR' || errnoOf(error) === 'ENAMETOOLONG') return undefined
    throw error
  }
}

function globToRegex(glob: string): RegExp {
  const source = glob.replace(/\[(!?)([^\]]+)\]|[^\w]/g, (token, negation: string, members: string | undefined) => {
    if (members) return `[${negation ? '^' : ''}${members.replace(/[\\^]/g, '\\$&')}]`
    return token === '*' ? '.*' : token === '?' ? '.' : `\\${token}`
  })
  try {
    return new RegExp(`^${glob.startsWith('.') ? '' : '(?!\\.)'}${source}$`, 's')
  } catch {
    throw failed(`The pattern \`${glob}\` has a range that runs backwards.`)
  }
}
