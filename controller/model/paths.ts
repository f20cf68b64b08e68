import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

/** A file that ships with nodemend, whether this runs from the sources or from the bundle. */
export function packagePath(...parts: string[]): string {
  let dir = dirname(fileURLToPath(import.meta.url))
  while (!existsSync(join(dir, 'package.json')) && dir !== dirname(dir)) dir = dirname(dir)
  return join(dir, ...parts)
}

export function statePath(...parts: string[]): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), '.local/state'), 'nodemend', ...parts)
}

export function cachePath(...parts: string[]): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'nodemend', ...parts)
}
