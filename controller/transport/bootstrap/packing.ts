// Compresses a file for hosts, in parts that each unpack by themselves. An upload can go on from any of them.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { availableParallelism } from 'node:os'
import { buffer } from 'node:stream/consumers'
import { promisify } from 'node:util'
import { gzip } from 'node:zlib'
import pLimit from 'p-limit'
import { sha256 } from '#lib/data.ts'

/** How much of the file each part holds. */
export const PART = 8 * 2 ** 20

/** Best first. Higher levels take several times as long to save a tenth, and the first host waits for that. */
export const FORMATS = {
  zstd: { unpack: 'zstd -dcq', pack: (part: Buffer) => through(['zstd', '-cq', '-9'], part) },
  xz: { unpack: 'xz -dc', pack: (part: Buffer) => through(['xz', '-c', '-2'], part) },
  gzip: { unpack: 'gzip -dc', pack: (part: Buffer) => promisify(gzip)(part, { chunkSize: PART / 8 }) },
  cat: { unpack: 'cat', pack: async (part: Buffer) => part },
}

/** Each has the name of the program that a host needs for it. */
export type Format = keyof typeof FORMATS

export interface Packed {
  format: Format
  parts: Buffer[]
  /** Of the file itself. */
  sha256: string
}

const cores = pLimit(availableParallelism())

export async function pack(bytes: Buffer, format: Format): Promise<Packed> {
  const starts = Array.from({ length: Math.ceil(bytes.length / PART) || 1 }, (_, index) => index * PART)
  const parts = await cores.map(starts, (start) => FORMATS[format].pack(bytes.subarray(start, start + PART)))
  return { format, parts, sha256: sha256(bytes) }
}

async function through([program, ...args]: string[], input: Buffer): Promise<Buffer> {
  const child = spawn(program!, args, { stdio: ['pipe', 'pipe', 'ignore'] })
  child.stdin.on('error', () => {}).end(input)
  const [output, [status]] = await Promise.all([buffer(child.stdout), once(child, 'close')])
  if (status !== 0) throw new Error(`${program} ended with status ${status}`)
  return output
}
