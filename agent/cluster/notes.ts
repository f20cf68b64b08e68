import { dirname, join } from 'node:path'
import type { Change } from '../../protocol/change.ts'
import { NodemendError } from '../../protocol/errors.ts'
import type { Host } from '../host/host.ts'

// Records on the host that outlast a run.

const FORMAT = 1

export interface WantedFile {
  path: string
  content: string | Buffer
  mode: number
}

export function notePath({ stateDir }: Host, ...names: string[]): string {
  return join(stateDir, 'notes', ...names)
}

export function readNote<T>(host: Host, name: string): T | undefined {
  const path = notePath(host, name)
  const text = host.files.readText(path)
  if (text === undefined) return undefined
  const { format, ...note } = parse(text, path)
  if (Number(format) <= FORMAT) return note as T
  throw new NodemendError('newer-format', `The record ${path} has format ${String(format)}`, {
    hint: 'Use the nodemend that wrote it, or a later one.',
  })
}

function parse(text: string, path: string): { format?: unknown } {
  try {
    return JSON.parse(text) as object
  } catch {
    throw new NodemendError('refused', `The record ${path} is damaged`, {
      hint: 'Mend it, or move it away to start afresh.',
    })
  }
}

export function writeNote(host: Host, name: string, note: object): Change[] {
  return asBookkeeping(writeFiles(host, [noteFile(host, name, note)], 0o700))
}

export function noteFile(host: Host, name: string, note: object): WantedFile {
  return {
    path: notePath(host, name),
    content: `${JSON.stringify({ format: FORMAT, ...note }, null, 2)}\n`,
    mode: 0o600,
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
