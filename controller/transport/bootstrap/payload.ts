import { createHash } from 'node:crypto'
import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { once, oncePerKey, sha256 } from '#lib/data.ts'
import { messageOf, NodemendError } from '#lib/errors.ts'
import { expandHome } from '../../files/disk.ts'
import { withoutSymbols } from './own-node.ts'
import { keepPacked, readPacked } from './packed-cache.ts'
import { pack, type Format, type Packed } from './packing.ts'

/** A file to put on hosts. It is compressed once, and only if some host lacks it. */
export interface Payload {
  path: string
  /** Names the file on the host. */
  id: string
  size: number
  /** In the best of a host's formats that this machine can make. `damaged` is an earlier answer, which is made anew. */
  load: (formats: Format[], damaged?: Packed) => Promise<Packed>
}

const SAMPLE = 512 * 1024
/** A smaller file is packed in no time, and is not worth starting a program for. */
const LARGE = 2 ** 20

export const agentPayload = oncePerKey((path): Payload => {
  const hint = 'Build it with `npm run build`, or reinstall nodemend.'
  const bytes = reading(path, hint, () => readFileSync(path))
  return payloadOf({ path, id: sha256(bytes).slice(0, 16), size: bytes.length }, async () => bytes)
})

export const runtimePayload = oncePerKey((given): Payload => {
  const path = expandHome(given)
  const hint = 'nodemend_runtime names a Node or Bun executable on this machine.'
  return payloadOf({ path, ...reading(path, hint, () => identify(path)) }, () => readFile(path))
})

/** Its id differs from that of the whole file, as its content does. */
export const ownNodePayload = once((): Payload => {
  const { path, id, size } = runtimePayload(process.execPath)
  return payloadOf({ path, id: sha256(id).slice(0, 16), size }, async () => withoutSymbols(await readFile(path)))
})

function reading<T>(path: string, hint: string, read: () => T): T {
  try {
    return read()
  } catch (error) {
    throw new NodemendError('agent-start', `Cannot read ${path}: ${messageOf(error)}`, { hint })
  }
}

function payloadOf(file: Omit<Payload, 'load'>, read: () => Promise<Buffer>): Payload {
  const isLarge = file.size > LARGE
  const made = new Map<Format, Promise<Packed>>()
  const discarded = new WeakSet<Packed>()
  async function make(format: Format, afresh: boolean): Promise<Packed> {
    const isKept = isLarge && format !== 'plain'
    const kept = isKept && !afresh && readPacked(file.id, format)
    if (kept) return kept
    const packed = await pack(await read(), format)
    if (isKept) keepPacked(file.id, packed)
    return packed
  }
  async function load([format = 'plain', ...others]: Format[], damaged?: Packed): Promise<Packed> {
    const needsProgram = format === 'zstd' || format === 'xz'
    if (needsProgram && !isLarge) return load(others, damaged)
    const afresh = damaged?.format === format && !discarded.has(damaged)
    if (afresh) discarded.add(damaged)
    if (afresh || !made.has(format)) made.set(format, make(format, afresh))
    // This machine may lack the program.
    return needsProgram ? made.get(format)!.catch(() => load(others, damaged)) : made.get(format)!
  }
  return { ...file, load }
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
