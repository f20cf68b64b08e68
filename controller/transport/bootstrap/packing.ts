// Compresses a file for hosts, in parts that each unpack by themselves. An upload can go on from any of them.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { availableParallelism } from 'node:os'
import { buffer } from 'node:stream/consumers'
import { promisify } from 'node:util'
import { gzip } from 'node:zlib'
import pLimit from 'p-limit'
import { sha256 } from '#lib/data.ts'
import { sh } from '../shell/script.ts'

/** How much of the file each part holds. */
export const PART = 8 * 2 ** 20

/** Best first. Higher levels take several times as long to save a tenth, and the first host waits for that. */
export const FORMATS = {
  zstd: (part: Buffer) => through(['zstd', '-cq', '-3'], part),
  xz: (part: Buffer) => through(['xz', '-c', '-2'], part),
  gzip: (part: Buffer) => promisify(gzip)(part, { chunkSize: PART / 8 }),
  plain: async (part: Buffer) => part,
}

export type Format = keyof typeof FORMATS

/**
 * Defines `unpack_FORMAT` and `has_FORMAT`. Debian's smaller images have no zstd
 * program, but apt reads the format, in a file of that ending, which may be a pipe and not a socket. Its versions differ, so it is
 * tried on two bytes.
 */
export const UNPACKERS = sh`
  has() { command -v "$1" >/dev/null; }
  by_apt() ( link=$dir/runtime/.new-$$.zst; trap 'rm -f "$link"' EXIT
    ln -s /dev/stdin "$link" && cat | /usr/lib/apt/apt-helper cat-file "$link" )
  has_zstd() { has zstd || { has apt && [ "$(printf '\050\265\057\375\040\002\021\000\000ok' | by_apt 2>/dev/null)" = ok ]; }; }
  has_xz() { has xz; }; has_gzip() { has gzip; }; has_plain() { true; }
  unpack_zstd() { if has zstd; then zstd -dcq; else by_apt; fi; }
  unpack_xz() { xz -dc; }; unpack_gzip() { gzip -dc; }; unpack_plain() { cat; }`

export interface Packed {
  format: Format
  parts: Buffer[]
  /** Of the file itself. */
  sha256: string
}

const cores = pLimit(availableParallelism())

export async function pack(bytes: Buffer, format: Format): Promise<Packed> {
  const starts = Array.from({ length: Math.ceil(bytes.length / PART) || 1 }, (_, index) => index * PART)
  const parts = await cores.map(starts, (start) => FORMATS[format](bytes.subarray(start, start + PART)))
  return { format, parts, sha256: sha256(bytes) }
}

async function through([program, ...args]: string[], input: Buffer): Promise<Buffer> {
  const child = spawn(program!, args, { stdio: ['pipe', 'pipe', 'ignore'] })
  child.stdin.on('error', () => {}).end(input)
  const [output, [status]] = await Promise.all([buffer(child.stdout), once(child, 'close')])
  if (status !== 0) throw new Error(`${program} ended with status ${status}`)
  return output
}
