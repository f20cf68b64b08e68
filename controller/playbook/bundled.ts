// The playbooks and roles that ship with nodemend: playbooks/NAME/main.yml and playbooks/roles/NAME.
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs'
import { join, parse, sep } from 'node:path'
import { packagePath } from '../model/paths.ts'

export const BUNDLED = packagePath('playbooks')

export interface BundledPlaybook {
  name: string
  path: string
  /** The first line of `help`. */
  summary: string
  /** The comment at the top of the file. */
  help: string
}

export function bundledPlaybooks(dir = BUNDLED): BundledPlaybook[] {
  return (existsSync(dir) ? readdirSync(dir).sort() : []).flatMap((name) => {
    const path = join(dir, name, 'main.yml')
    if (!existsSync(path)) return []
    const help = readHelp(path)
    return { name, path, summary: help.split('\n')[0]!, help }
  })
}

export function readHelp(path: string): string {
  const comment = /^(?:---\n)?((?:#.*\n)*)/.exec(readFileSync(path, 'utf8'))![1]!
  return comment.replace(/^# ?/gm, '').trim()
}

/** Whether the file is part of a bundled playbook or role. A user's file that merely lies among them is not. */
export function isBundled(path: string): boolean {
  return path.startsWith(BUNDLED + sep) && path.slice(BUNDLED.length + 1).includes(sep)
}

/** Cron lines and stored runs may name a bundled playbook as playbooks/NAME.yml. */
export function findByFlatPath(path: string): string | undefined {
  const { dir, name, ext } = parse(path)
  const main = join(BUNDLED, name, 'main.yml')
  if (ext !== '.yml' || existsSync(path) || !existsSync(main) || !existsSync(dir || '.')) return undefined
  return realpathSync(dir || '.') === realpathSync(BUNDLED) ? main : undefined
}
