import { posix } from 'node:path'
import { noteUnreadSecret } from './known.ts'

/** Files and folders whose content comes from a `no_log` task. What one host must hide, the others hide too. */
const hiddenPaths = new Set<string>()

export function hideFile(path: string): void {
  noteUnreadSecret()
  hiddenPaths.add(posix.join(path, '.').replace(/(?<=.)\/$/, ''))
}

export function isHiddenFile(path: string): boolean {
  const parent = posix.dirname(path)
  return hiddenPaths.size > 0 && (hiddenPaths.has(path) || (parent !== path && isHiddenFile(parent)))
}
