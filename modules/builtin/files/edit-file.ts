import { dirname } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import { entryPath } from '#agent/os/files.ts'
import { failure } from '#lib/errors.ts'
import { attributeChanges, makeFolders, wantedBy, type Ownership } from './attributes.ts'
import { withMarks, type Marks } from './marks.ts'
import { expandPath } from './paths.ts'
import { writeFile, type Written } from './write-file.ts'

interface Editable {
  path: string
  /** Undefined if the file is missing. */
  text: string | undefined
}

export function openForEdit(host: Host, given: string, { mayBeMissing }: { mayBeMissing: boolean }): Editable {
  const path = expandPath(host, given)
  const type = host.files.stat(path)?.type
  if (type && type !== 'file') throw failure(`${path} is not a regular file.`, 'Name the file to edit.')
  if (!type && !mayBeMissing) throw failure(`${path} does not exist.`, 'Check the path, or have the file created.')
  return { path, text: host.files.readText(path) }
}

/** Brings the file to this text and the task's owner and mode. `msg` tells of `action` only if the text differs. */
export async function saveEdit(
  host: Host,
  before: Editable,
  after: { text: string; action: string },
  args: Ownership & Marks & { backup: boolean; validate?: string; follow?: boolean; unsafe_writes?: boolean },
): Promise<Written & { msg: string }> {
  const wanted = await wantedBy(args, host)
  const real = host.files.realpath(before.path)
  const present = host.files.stat(real)
  const adjustments = present ? await withMarks(host, args, [real], attributeChanges(real, present, wanted)) : []
  const adjusted = adjustments.length > 0 || (!present && Object.values(wanted).some((value) => value !== undefined))
  const notes = adjusted ? ['ownership or permissions changed'] : []
  if (after.text === before.text) return { changes: adjustments, msg: notes.join('') }

  const path = args.follow === false ? entryPath(host.files, before.path) : real
  const { changes, backupFile } = writeFile(host, path, after.text, { ...args, wanted })
  const msg = [after.action, ...notes].join(' and ')
  return {
    changes: [...makeFolders(host, dirname(path)), ...(await withMarks(host, args, [path], changes))],
    backupFile,
    msg,
  }
}
