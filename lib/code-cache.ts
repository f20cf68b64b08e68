import { createHash } from 'node:crypto'
import * as fs from 'node:fs'
import { dirname } from 'node:path'
import { Script } from 'node:vm'

// Compiling takes a fifth of the agent's time and most of the controller's start, so both keep V8's compiled code.

const HASH_BYTES = 32
/** In a long run, such as the first with its uploads, V8 drops the code of the start. The next run makes up for that. */
const LONG_RUN_SECONDS = 10
const THIN = 1

/** Evaluates a script. A cache that is missing, stale, damaged or out of reach only costs time. */
export function evaluateCached(source: string, filename: string, cachePath: string): unknown {
  const file = process.versions.bun ? undefined : openOwn(cachePath)
  // V8 checks neither the file's content, nor more of the source than its length.
  const ofSource = createHash('sha256').update(process.version).update(source)
  const hashOf = (content: Buffer) => ofSource.copy().update(content).digest()
  const stored = file?.content ?? Buffer.alloc(0)
  const content = stored.subarray(HASH_BYTES)
  const cachedData = hashOf(content).equals(stored.subarray(0, HASH_BYTES)) ? content.subarray(1) : undefined
  const script = new Script(source, { filename, cachedData })
  if (file && (!cachedData || script.cachedDataRejected || content[0] === THIN)) fillAtExit(file.fd, script, hashOf)
  return script.runInThisContext()
}

/** By then the most has been compiled. */
function fillAtExit(fd: number, script: Script, hashOf: (content: Buffer) => Buffer): void {
  process.on('exit', () => {
    try {
      const mark = Buffer.of(process.uptime() > LONG_RUN_SECONDS ? THIN : 0)
      const content = Buffer.concat([mark, script.createCachedData()])
      fs.ftruncateSync(fd)
      fs.writeSync(fd, Buffer.concat([hashOf(content), content]))
    } catch {
      // The next start tries again.
    }
  })
}

/** The content is run, so it counts only if nobody else can have written it, as under `sudo -E` they could. */
function openOwn(path: string): { fd: number; content: Buffer } | undefined {
  const { O_APPEND, O_CREAT, O_NOFOLLOW, O_RDWR } = fs.constants
  try {
    makeOwnFolder(dirname(path))
    const fd = fs.openSync(path, O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW, 0o600)
    if (isOwn(fs.fstatSync(fd))) return { fd, content: fs.readFileSync(fd) }
    fs.closeSync(fd)
  } catch {
    // It runs without.
  }
  return undefined
}

/** Nothing is made in another user's folder, where it would stand in that user's way. */
function makeOwnFolder(path: string): void {
  const stats = fs.statSync(path, { throwIfNoEntry: false })
  if (stats && stats.uid !== process.geteuid?.()) throw new Error(`${path} is another user's`)
  if (stats) return
  makeOwnFolder(dirname(path))
  fs.mkdirSync(path, 0o700)
}

function isOwn({ uid, mode }: fs.Stats): boolean {
  return uid === process.geteuid?.() && (mode & 0o022) === 0
}
