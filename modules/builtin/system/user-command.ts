import { join, resolve } from 'node:path'
import type { Files, Host } from '#agent/api/host.ts'
import { compileGlob } from '#lib/glob.ts'
import type { Change, Command } from '#protocol/change.ts'
import type { Conditions } from './arguments.ts'

/** With `creates` or `removes` the host shows whether the command is due, so it can be previewed and repeated. */
export function userCommand(command: Command, { creates, removes }: Conditions): Change {
  const guarded = Boolean(creates ?? removes)
  return { kind: 'command', ...command, anyStatus: true, interruptible: true, opaque: !guarded, repeatable: guarded }
}

export function findWorkingFolder({ chdir }: Conditions, { files }: Host): { cwd?: string; fault?: string } {
  if (!chdir) return {}
  if (files.stat(chdir)?.type === 'directory') return { cwd: files.absolute(chdir) }
  return { fault: `\`chdir\` is ${chdir}, which is not a folder. Create it first.` }
}

export function reasonNotToRun({ chdir, creates, removes }: Conditions, { files }: Host): string | undefined {
  const exists = (pattern: string) => {
    const full = chdir && !pattern.startsWith('~') ? resolve(files.absolute(chdir), pattern) : files.absolute(pattern)
    return anyMatch(files, '/', full.split('/').filter(Boolean))
  }
  if (creates && exists(creates)) return `${creates} exists`
  if (removes && !exists(removes)) return `${removes} does not exist`
  return undefined
}

function anyMatch(files: Files, path: string, [part, ...rest]: string[]): boolean {
  if (part === undefined) return files.lstat(path) !== undefined
  if (files.stat(path)?.type !== 'directory') return false
  if (!/[*?[]/.test(part)) return anyMatch(files, join(path, part), rest)
  const pattern = compileGlob(part)
  const visible = files.list(path).filter((name) => part.startsWith('.') || !name.startsWith('.'))
  return visible.some((name) => pattern.test(name) && anyMatch(files, join(path, name), rest))
}
