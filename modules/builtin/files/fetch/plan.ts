import type { Planner } from '#agent/api/plan.ts'
import { hashPieces, WINDOW } from '#lib/pieces.ts'
import { expandPath, readFile, readPieces } from '../paths.ts'
import type * as specs from './spec.ts'

export const sendFile: Planner<typeof specs.sendFile> = async ({ src, known }, host) => {
  const path = expandPath(host, src)
  const { size = 0, mode = 0 } = host.files.stat(path) ?? {}
  // A small file is read only once, so that one which never stands still, as in /proc, matches its checksum.
  const pieces = size <= WINDOW ? [readFile(host, path)] : readPieces(host, path)
  const { sha1: checksum } = await hashPieces(pieces, 'sha1')
  if (checksum !== known) await host.send(pieces)
  return { result: { checksum, isPrivate: (mode & 0o004) === 0 } }
}
