import { createHash } from 'node:crypto'
import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { promisify } from 'node:util'
import { gzip } from 'node:zlib'
import { oncePerKey, sha256 } from '#lib/data.ts'
import { messageOf, NodemendError } from '#lib/errors.ts'
import { expandHome } from '../../files/disk.ts'

/** A file to put on hosts. It is compressed once, and only if some host lacks it. */
export interface Payload {
  path: string
  /** Names the file on the host. */
  id: string
  size: number
  load: (compressed: boolean) => Promise<{ bytes: Buffer; sha256: string }>
}

const SAMPLE = 512 * 1024

export const agentPayload = oncePerKey((path): Payload => {
  const hint = 'Build it with `npm run build`, or reinstall nodemend.'
  const bytes = reading(path, hint, () => readFileSync(path))
  return { path, id: sha256(bytes).slice(0, 16), size: bytes.length, load: packer(async () => bytes) }
})

export const runtimePayload = oncePerKey((given): Payload => {
  const path = expandHome(given)
  const hint = 'nodemend_runtime names a Node or Bun executable on this machine.'
  return { path, ...reading(path, hint, () => identify(path)), load: packer(() => readFile(path)) }
})

function reading<T>(path: string, hint: string, read: () => T): T {
  try {
    return read()
  } catch (error) {
    throw new NodemendError('agent-start', `Cannot read ${path}: ${messageOf(error)}`, { hint })
  }
}

function packer(read: () => Promise<Buffer>): Payload['load'] {
  const load = oncePerKey(async (form) => {
    const bytes = await read()
    // The fastest level: a higher one takes three times as long to save a tenth.
    const packing = form === 'gzip' ? promisify(gzip)(bytes, { level: 1, chunkSize: SAMPLE }) : bytes
    return { sha256: sha256(bytes), bytes: await packing }
  })
  return (compressed) => load(compressed ? 'gzip' : 'plain')
}

/** By size and both ends, which hold a runtime's build id. Hashing 100 MB would slow every run. */
function identify(path: string): { id: string; size: number } {
  const file = openSync(path, 'r')
  try {
    const { size } = fstatSync(file)
    const hash = createHash('sha256').update(String(size))
    const sample = Buffer.alloc(SAMPLE)
    for (const position of [0, Math.max(0, size - SAMPLE)]) {
      hash.update(sample.subarray(0, readSync(file, sample, { position })))
    }
    return { id: hash.digest('hex').slice(0, 16), size }
  } finally {
    closeSync(file)
  }
}
