// Files that travel from a node to a new one, through the controller's memory.
import type { Change, Host } from '#agent/api/plan.ts'
import { writeFiles } from '#agent/kubeadm/repair-state.ts'
import { walk } from '#agent/os/files.ts'
import { unique } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import { byteSize } from '#lib/words.ts'
import type { CopiedFile } from './model.ts'

const MOST_BYTES = 16 * 1024 * 1024

/** These files, and all that is in these folders. A link gives its target's content, and what is missing is left out. */
export function readCopies({ files }: Host, tops: string[]): CopiedFile[] {
  const below = (top: string) =>
    [...walk(files, files.realpath(top))].map(([path]) => top + path.slice(files.realpath(top).length))
  const found = unique(tops.filter((top) => files.stat(top)).flatMap(below)).flatMap((path) => {
    const info = files.stat(path)
    return info?.type === 'file' ? { path, ...info } : []
  })
  if (found.reduce((sum, { size }) => sum + size, 0) > MOST_BYTES)
    refuse(
      `The files to copy from ${tops.join(', ')} exceed ${byteSize(MOST_BYTES)}`,
      'Move away what the node does not need.',
    )
  return found.map(({ path, mode }) => ({ path, mode: mode & 0o777, content: files.read(path)!.toString('base64') }))
}

export function writeCopies(host: Host, copies: CopiedFile[]): Change[] {
  const wanted = copies.map(({ path, mode, content }) => ({ path, mode, content: Buffer.from(content, 'base64') }))
  return writeFiles(host, wanted, 0o755)
}
