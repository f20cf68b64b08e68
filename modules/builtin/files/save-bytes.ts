import { dirname } from 'node:path'
import type { Change, Host } from '#agent/api/plan.ts'
import { entryPath } from '#agent/os/files.ts'
import { attributeChanges, requireFolder } from './attributes.ts'
import { withMarks, type Marks } from './marks.ts'
import { readFile } from './paths.ts'
import { writeFile, type Writing, type Written } from './write-file.ts'

/** Brings a file to this content and the task's settings. Its folder must exist. */
export async function saveBytes(
  host: Host,
  dest: string,
  bytes: Buffer,
  options: Writing & Marks,
): Promise<Written & { old?: Buffer }> {
  const path = entryPath(host.files, dest)
  requireFolder(host, dirname(path))
  const old = host.files.stat(dest) && readFile(host, dest)
  if (old?.equals(bytes)) return { changes: await keepFile(host, dest, options), old }
  const { changes, backupFile } = writeFile(host, path, bytes, options)
  return { changes: await withMarks(host, options, [path], changes), backupFile, old }
}

/** For a file that already has the right content. */
export function keepFile(host: Host, dest: string, options: Writing & Marks): Promise<Change[]> {
  const path = host.files.realpath(dest)
  return withMarks(host, options, [path], attributeChanges(path, host.files.stat(path)!, options.wanted))
}
