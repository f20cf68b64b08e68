// Records on the host that outlast a run.
import { dirname, join } from 'node:path'
import { parseJson } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import { isNumber, shape, type Guard } from '#lib/shape.ts'
import { inFormat } from '#lib/stored.ts'
import type { Change } from '#protocol/change.ts'
import type { Host } from '../api/host.ts'

export interface WantedFile {
  path: string
  content: string | Buffer
  mode: number
}

export function notePath({ stateDir }: Host, ...names: string[]): string {
  return join(stateDir, 'notes', ...names)
}

/** A JSON file in notes/. Raise its format with a change that an earlier version could not read. */
export function defineNote<T extends object>(name: string, format: number, isNote: Guard<T>) {
  const file = (host: Host, note: T): WantedFile => ({
    path: notePath(host, name),
    content: `${JSON.stringify({ format, ...note }, null, 2)}\n`,
    mode: 0o600,
  })
  return {
    file,
    write: (host: Host, note: T) => asBookkeeping(writeFiles(host, [file(host, note)], 0o700)),
    remove: (host: Host) => asBookkeeping([{ kind: 'remove', path: notePath(host, name) }]),
    read(host: Host): T | undefined {
      const path = notePath(host, name)
      const text = host.files.readText(path)
      if (text === undefined) return undefined
      const stored = parseJson(text)
      const { format: _, ...note } = shape({ format: isNumber })(stored) ? inFormat(stored, path, format) : {}
      return isNote(note) ? note : refuse(`The record ${path} is damaged`, 'Repair it, or move it away to start over.')
    },
  }
}

export function asBookkeeping(changes: Change[]): Change[] {
  return changes.map((change) => ({ ...change, bookkeeping: true }))
}

/** Writes those that differ, after making the folders that they lack. Their content stays out of diffs. */
export function writeFiles(host: Host, wanted: WantedFile[], folderMode: number): Change[] {
  const missing = (folder: string): string[] => (host.files.stat(folder) ? [] : [...missing(dirname(folder)), folder])
  const differing = wanted.filter(({ path, content }) => !host.files.read(path)?.equals(Buffer.from(content)))
  const folders = new Set(differing.flatMap(({ path }) => missing(dirname(path))))
  return [
    ...[...folders].map((path): Change => ({ kind: 'mkdir', path, mode: folderMode })),
    ...differing.map((file): Change => ({ kind: 'write', ...file, secret: true })),
  ]
}
