import { basename, dirname, join } from 'node:path'
import { compileGlob } from '#lib/glob.ts'
import type { Files } from '../api/host.ts'

/** A path without a `*` is given back, whether or not it exists. */
export function expandGlob(files: Files, pattern: string): string[] {
  if (!pattern.includes('*')) return [pattern]
  const names = compileGlob(basename(pattern))
  return expandGlob(files, dirname(pattern)).flatMap((folder) =>
    files.list(folder).flatMap((name) => (names.test(name) ? join(folder, name) : [])),
  )
}
