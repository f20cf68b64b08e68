import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { gunzip } from 'node:zlib'
import { badArchive, LARGEST_UNPACKED, tooLarge } from '#lib/archive.ts'
import { errnoOf, messageOf, NodemendError } from '#lib/errors.ts'
import type { Host } from '../api/host.ts'

const SIGNATURES = { gzip: /^1f8b/, xz: /^fd377a585a00/, bzip2: /^425a683.314159/, zstd: /^(?:28b52ffd|5.2a4d18)/ }

/** Bytes that are not compressed come back as they are. */
export async function decompress(bytes: Buffer, host: Host): Promise<Buffer> {
  const format = Object.entries(SIGNATURES).find(([, signature]) => signature.test(bytes.toString('hex', 0, 8)))?.[0]
  if (!format) return bytes
  if (format !== 'gzip' && !host.live) throw new NodemendError('not-live', `Unpacking this takes the host's ${format}.`)
  try {
    if (format === 'gzip') return await promisify(gunzip)(bytes, { maxOutputLength: LARGEST_UNPACKED })
    return await filterThrough(format, bytes, host)
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge()
    if (errnoOf(error) !== 'ENOENT') throw badArchive(messageOf(error).trim().split('\n').at(-1)!)
    throw new NodemendError('task-failed', `The archive is compressed with ${format}, which the host does not have.`, {
      hint: 'Install it, or use an archive that is compressed with gzip.',
    })
  }
}

/** Not through `query`, whose input and output are text. The program sees only its pipes. */
function filterThrough(program: string, input: Buffer, { environment }: Host): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const options = { encoding: 'buffer', maxBuffer: LARGEST_UNPACKED, env: { PATH: environment.PATH } } as const
    const child = execFile(program, ['-dc'], options, (error, stdout) => (error ? reject(error) : resolve(stdout)))
    // A program that stops reading says why in its status.
    child.stdin?.on('error', () => {}).end(input)
  })
}
