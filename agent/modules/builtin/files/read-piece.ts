import type { Planner } from '../../module.ts'
import { digest } from './describe.ts'
import { expandPath, readFile } from './paths.ts'

const PIECE = 8 * 2 ** 20

/** For fetch. The first piece comes with the file's checksum, and without bytes if the controller has that already. */
export const readPiece: Planner<{ src: string; offset: number; known?: string }> = ({ src, offset, known }, host) => {
  const path = expandPath(host, src)
  const bytes = readFile(host, path)
  const checksum = offset === 0 ? digest('sha1', bytes) : undefined
  const piece = known && known === checksum ? '' : bytes.toString('base64', offset, offset + PIECE)
  const isPrivate = (host.files.stat(path)!.mode & 0o004) === 0
  return { result: { piece, checksum, isPrivate, isLast: offset + PIECE >= bytes.length } }
}
