import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { packagePath } from '../paths.ts'

export interface BundledPlaybook {
  name: string
  path: string
  /** The first line of `help`. */
  summary: string
  /** The comment at the top of the file. */
  help: string
}

export function bundledPlaybooks(dir = packagePath('playbooks')): BundledPlaybook[] {
  const files = existsSync(dir) ? readdirSync(dir).filter((file) => file.endsWith('.yml')) : []
  return files.sort().map((file) => {
    const path = join(dir, file)
    const comment = /^(?:---\n)?((?:#.*\n)*)/.exec(readFileSync(path, 'utf8'))![1]!
    const help = comment.replace(/^# ?/gm, '').trim()
    return { name: basename(file, '.yml'), path, summary: help.split('\n')[0]!, help }
  })
}
