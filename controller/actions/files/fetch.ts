import { createHash, randomUUID } from 'node:crypto'
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import { NodemendError, fromErrorData } from '../../../protocol/errors.ts'
import type { fetch as spec } from '../../../protocol/modules/files/transfer.ts'
import type { ArgsOf } from '../../../protocol/modules/spec.ts'
import { kindOf, readUpTo } from '../../files/disk.ts'
import { LARGEST_FILE } from '../../files/text.ts'
import type { Action, ActionContext } from '../action.ts'

export const fetch: Action<typeof spec> = async (args, context) => {
  if (context.check) return { result: { skipped: true }, unknown: 'A preview writes nothing on the controller.' }
  const { src } = args
  const dest = destinationOf(args, context)
  const old = existsSync(dest) ? readUpTo(dest, LARGEST_FILE) : undefined
  const known = old && digest('sha1', old)
  const { result: first, error } = await context.call('read_piece', { src, offset: 0, known })
  if (error && args.fail_on_missing) return { result: { file: src }, error }
  if (error) return { result: { changed: false, file: src, msg: `${error.message} That is ignored.` } }
  if (old && first.checksum === known) {
    return { result: { changed: false, file: src, dest, checksum: known, md5sum: digest('md5', old) } }
  }

  const bytes = await readRest(src, first, context)
  const checksum = digest('sha1', bytes)
  if (args.validate_checksum && checksum !== first.checksum) {
    throw new NodemendError('task-failed', `${src} changed while it was being fetched.`, {
      hint: 'Run the task again.',
    })
  }
  save(dest, bytes, first.isPrivate ? 0o600 : 0o666)
  const checksums = { checksum, remote_checksum: first.checksum, md5sum: digest('md5', bytes), remote_md5sum: null }
  return { result: { changed: true, file: src, dest, ...checksums } }
}

/** Made of the task's arguments alone. `src` and the host's name may still be a host's words, by way of a variable. */
function destinationOf({ src, dest, flat }: ArgsOf<typeof spec>, { host, scope }: ActionContext): string {
  const base = resolve(String(scope.get('playbook_dir') ?? '.'), dest.replace(/^~(?=\/|$)/, homedir))
  const parts = flat ? (dest.endsWith('/') ? [basename(src)] : []) : [host, src]
  if (parts.some((part) => part.split('/').includes('..'))) {
    throw new NodemendError('task-failed', `Fetching ${src} from ${host} could lead out of ${base}.`, {
      hint: 'Write `src` without `..`.',
    })
  }
  const path = join(base, ...parts)
  if (kindOf(path) !== 'directory') return path
  throw new NodemendError('task-failed', `${path} is a folder.`, { hint: 'End `dest` with a slash to fetch into it.' })
}

async function readRest(src: string, first: Record<string, unknown>, context: ActionContext): Promise<Buffer> {
  const pieces: Buffer[] = []
  for (let reply = first, offset = 0; ;) {
    const piece = Buffer.from(String(reply.piece), 'base64')
    pieces.push(piece)
    offset += piece.length
    if (reply.isLast || piece.length === 0) return Buffer.concat(pieces)
    if (offset >= LARGEST_FILE) {
      throw new NodemendError('task-failed', `${src} is larger than the limit of 1 GiB.`, { hint: 'Use scp for it.' })
    }
    const { result, error } = await context.call('read_piece', { src, offset })
    if (error) throw fromErrorData(error)
    reply = result
  }
}

function save(path: string, bytes: Buffer, mode: number): void {
  mkdirSync(dirname(path), { recursive: true })
  const draft = join(dirname(path), `.nodemend-${randomUUID()}.tmp`)
  try {
    writeFileSync(draft, bytes, { mode })
    renameSync(draft, path)
  } finally {
    rmSync(draft, { force: true })
  }
}

function digest(algorithm: string, bytes: Buffer): string {
  return createHash(algorithm).update(bytes).digest('hex')
}
