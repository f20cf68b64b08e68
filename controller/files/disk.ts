// Reads the controller's own files, with errors that name the path and the next step.
import { spawnSync } from 'node:child_process'
import { accessSync, closeSync, constants, fstatSync, openSync, readdirSync, readSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { errnoOf, messageOf, NodemendError, type ErrorCode } from '#lib/errors.ts'

export const MIB = 1024 * 1024

const PROBLEMS: Record<string, [problem: string, hint: string]> = {
  ENOENT: ['does not exist', 'Check the path.'],
  ENOTDIR: ['does not exist', 'Check the path: a part of it is a file.'],
  EISDIR: ['is a directory', 'Name a file.'],
  EACCES: ['may not be read by this user', 'Check its owner and mode.'],
}

/** Reads in chunks, since a pipe such as `<(command)` has no size to check beforehand. */
export function readUpTo(path: string, limit: number): Buffer {
  return withFile(path, (fd) => {
    const { size } = fstatSync(fd)
    const chunks: Buffer[] = []
    for (let total = 0; Math.max(size, total) <= limit;) {
      const chunk = Buffer.allocUnsafe(Math.max(size - total, 4096))
      const length = readSync(fd, chunk)
      if (length === 0) return chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks)
      chunks.push(chunk.subarray(0, length))
      total += length
    }
    throw new NodemendError('unreadable-file', `${path} is larger than the limit of ${limit / MIB} MiB.`, {
      hint: 'Check that it is the right file, or split it.',
      place: { file: path },
    })
  })
}

/** Shorter at the file's end. */
export function readRange(path: string, offset: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length)
  const filled = withFile(path, (fd) => readSync(fd, bytes, 0, length, offset))
  return bytes.subarray(0, filled)
}

export function statIfThere(path: string): ReturnType<typeof statSync> {
  try {
    return path.includes('\0') ? undefined : statSync(path, { throwIfNoEntry: false })
  } catch (error) {
    if (errnoOf(error) === 'ENOTDIR' || errnoOf(error) === 'ENAMETOOLONG') return undefined
    throw unreadable(path, error)
  }
}

/** A pipe such as `<(command)` counts as a file here. */
export function kindOf(path: string): 'directory' | 'file' | undefined {
  const stats = statIfThere(path)
  return stats && (stats.isDirectory() ? 'directory' : 'file')
}

export function isFile(path: string): boolean {
  return statIfThere(path)?.isFile() ?? false
}

export function listDirectory(path: string): string[] {
  try {
    return readdirSync(path).sort()
  } catch (error) {
    throw unreadable(path, error)
  }
}

/** The mode alone does not tell: on a Windows share or a USB stick every file is executable. */
export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
  } catch {
    return false
  }
  if (!statSync(path).isFile()) return false
  const head = Buffer.alloc(4)
  withFile(path, (fd) => readSync(fd, head))
  // A script, ELF, or Mach-O.
  return /^(?:2321|7f454c46|cffaedfe|cafebabe)/.test(head.toString('hex'))
}

/** The program's output. It keeps the terminal, on which it may ask for a passphrase or explain a failure. */
export function runProgram(path: string, args: string[], code: ErrorCode): Buffer {
  const { error, status, signal, stdout } = spawnSync(resolve(path), args, {
    stdio: ['inherit', 'pipe', 'inherit'],
    maxBuffer: 64 * MIB,
  })
  if (!error && status === 0) return stdout
  const cause = error ? `could not be run (${errnoOf(error)})` : `ended with ${signal ?? `status ${status}`}`
  const hint =
    errnoOf(error) === 'ENOENT'
      ? 'Check that its #! line names an installed interpreter and has no Windows line ending.'
      : `Run \`${[path, ...args].join(' ')}\` by hand to see why.`
  throw new NodemendError(code, `${path} ${cause}.`, { hint, place: { file: path } })
}

function withFile<T>(path: string, use: (fd: number) => T): T {
  let fd: number | undefined
  try {
    fd = openSync(path, 'r')
    return use(fd)
  } catch (error) {
    throw error instanceof NodemendError ? error : unreadable(path, error)
  } finally {
    if (fd !== undefined) closeSync(fd)
  }
}

function unreadable(path: string, error: unknown): NodemendError {
  const [problem, hint] = PROBLEMS[errnoOf(error) ?? ''] ?? [`cannot be read (${messageOf(error)})`, 'Check the path.']
  return new NodemendError('unreadable-file', `${path} ${problem}.`, { hint, place: { file: path } })
}

export function expandHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, () => process.env.HOME ?? homedir())
}
