import * as fs from 'node:fs'
import { dirname } from 'node:path'
import { isDict, parseJson, type Dict } from './data.ts'
import { errnoOf, NodemendError } from './errors.ts'

// State on either side: owner-only, with a format version, and readable after a crash at any moment.

export function makePrivateDir(dir: string): void {
  fs.mkdirSync(dir, { recursive: true, mode: 0o700 })
}

/** Gives a stored value its type, or undefined if it has another shape. The reader then names the file as damaged. */
export type Parse<T> = (value: Dict) => T | undefined

export function readStored<T>(path: string, format: number, parse: Parse<T>): T | undefined {
  const text = readIfThere(path)
  return text === undefined ? undefined : parseRecord(text, path, 1, (value) => parse(inFormat(value, path, format)))
}

export function writeStored(path: string, format: number, value: object): void {
  replaceFile(path, `${JSON.stringify({ format, ...value })}\n`)
}

export function replaceFile(path: string, content: string | Uint8Array): void {
  makePrivateDir(dirname(path))
  const draft = `${path}.${process.pid}.tmp`
  try {
    fs.writeFileSync(draft, content, { mode: 0o600 })
    syncPath(draft)
    fs.renameSync(draft, path)
  } finally {
    fs.rmSync(draft, { force: true })
  }
  syncPath(dirname(path))
}

export function syncPath(path: string): void {
  const fd = fs.openSync(path, 'r')
  try {
    fs.fsyncSync(fd)
  } finally {
    fs.closeSync(fd)
  }
}

/** The records of a log, less a last line that a crash cut off. */
export function readLog<T>(path: string, format: number, parse: Parse<T>): T[] | undefined {
  const lines = readIfThere(path)?.split('\n').slice(0, -1)
  if (!lines?.length) return lines && []
  parseRecord(lines[0]!, path, 1, (value) => inFormat(value, path, format))
  return lines.slice(1).map((line, index) => parseRecord(line, path, index + 2, parse))
}

/** Appends records, one a line, after a first line that gives the format. */
export class LogWriter<T> {
  readonly #fd: number

  constructor(path: string, format: number) {
    makePrivateDir(dirname(path))
    this.#fd = fs.openSync(path, 'a+', 0o600)
    const content = fs.readFileSync(path)
    const whole = content.lastIndexOf('\n') + 1
    if (whole < content.length) fs.ftruncateSync(this.#fd, whole)
    if (whole > 0) return
    this.#write({ format })
    syncPath(dirname(path))
    syncPath(dirname(dirname(path)))
  }

  append(record: T, { sync = false } = {}): void {
    this.#write(record)
    if (sync) fs.fdatasyncSync(this.#fd)
  }

  close(): void {
    fs.closeSync(this.#fd)
  }

  #write(record: unknown): void {
    const line = Buffer.from(`${JSON.stringify(record)}\n`)
    let written = 0
    try {
      while (written < line.length) written += fs.writeSync(this.#fd, line, written)
    } catch (error) {
      // A full disk must not leave half a line for the next record to join.
      fs.ftruncateSync(this.#fd, fs.fstatSync(this.#fd).size - written)
      throw error
    }
  }
}

export function listIfThere(dir: string): string[] {
  return fs.existsSync(dir) ? fs.readdirSync(dir).sort() : []
}

export function readIfThere(path: string): string | undefined {
  try {
    return fs.readFileSync(path, 'utf8')
  } catch (error) {
    if (errnoOf(error) === 'ENOENT') return undefined
    throw error
  }
}

function parseRecord<T>(text: string, file: string, line: number, parse: Parse<T>): T {
  const value = parseJson(text)
  const record = isDict(value) ? parse(value) : undefined
  if (record === undefined) throw damaged(file, line)
  return record
}

export function damaged(file: string, line?: number): NodemendError {
  return new NodemendError('unreadable-file', 'stored state is damaged', {
    place: { file, line },
    hint: 'Restore the file, or move it away to go on without what it records.',
  })
}

export function inFormat(value: unknown, file: string, format: number): Dict {
  if (!isDict(value) || typeof value.format !== 'number') throw damaged(file)
  if (value.format <= format) return value
  throw new NodemendError('newer-format', `it has format ${value.format}, and this nodemend reads up to ${format}`, {
    place: { file },
    hint: 'Use the nodemend that wrote it, or a later one.',
  })
}
