import * as fs from 'node:fs'
import { join } from 'node:path'
import { isDict, orUndefined, type Dict } from './data.ts'
import { errnoOf, isError } from './errors.ts'
import { listIfThere, makePrivateDir, readIfThere, readStored } from './stored.ts'

// A lock that dies with its holder. Each taking links a file with the next number, and the highest number counts:
// two that find the same dead holder try for the same name, and only one gets it.

const FORMAT = 1

interface Process {
  pid: number
  /** Boot and start time, where /proc tells them, so that a reused pid is not taken for the holder. */
  birth?: string
}

export interface Holder<Note = unknown> {
  /** The holder itself, then the children that keep the lock should it die. */
  processes: Process[]
  /** Whatever the holder says of itself. The lock stands even if this makes no sense to the reader. */
  note: Note
}

export interface PidLock<Note> {
  update: (note: Note, children?: number[]) => void
  release: () => void
}

export function takeLock<Note>(dir: string, note: Note): { lock: PidLock<Note> } | { holder: Holder } {
  makePrivateDir(dir)
  const draft = join(dir, `.${process.pid}`)
  const writeDraft = (pids: number[], current: Note) => {
    const processes = pids.map((pid) => ({ pid, birth: birthOf(pid) }))
    fs.writeFileSync(draft, JSON.stringify({ format: FORMAT, processes, note: current }), { mode: 0o600 })
  }
  for (;;) {
    const last = lastNumber(dir)
    const holder = liveHolder(dir, last)
    if (holder) return { holder }
    const file = join(dir, String(last + 1))
    try {
      writeDraft([process.pid], note)
      fs.linkSync(draft, file)
    } catch (error) {
      if (errnoOf(error) === 'EEXIST') continue
      throw error
    } finally {
      fs.rmSync(draft, { force: true })
    }
    if (lastNumber(dir) !== last + 1) continue
    for (const name of listIfThere(dir)) if (Number(name) <= last) fs.rmSync(join(dir, name), { force: true })
    let released = false
    const update = (current: Note, children: number[] = []) => {
      if (released) return
      writeDraft([process.pid, ...children], current)
      fs.renameSync(draft, file)
    }
    const release = () => {
      released = true
      if (fs.existsSync(file)) fs.truncateSync(file)
    }
    return { lock: { update, release } }
  }
}

/** Who holds the lock, with those of its processes that still run. */
export function lockHolder(dir: string): Holder | undefined {
  return liveHolder(dir, lastNumber(dir))
}

export function isRunning({ pid, birth }: Process): boolean {
  if (birth) return birthOf(pid) === birth
  if (fs.existsSync('/proc/self/stat')) return false
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return errnoOf(error) === 'EPERM'
  }
}

/** False if it has ended by itself, or is another user's. */
export function signalProcess(pid: number, signal: NodeJS.Signals | 0): boolean {
  return orUndefined(() => process.kill(pid, signal)) ?? false
}

function liveHolder(dir: string, number: number): Holder | undefined {
  try {
    const holder = readStored(join(dir, String(number)), FORMAT, parseHolder)
    return holder?.processes.some(isRunning) ? holder : undefined
  } catch (error) {
    // Empty: released, or lost with the power.
    if (isError(error, 'unreadable-file')) return undefined
    throw error
  }
}

function parseHolder({ processes, note }: Dict): Holder | undefined {
  return Array.isArray(processes) && processes.every(isProcess) ? { processes, note } : undefined
}

/** A signal to 0 or to a negative id would go to a whole group of processes. */
function isProcess(value: unknown): value is Process {
  return (
    isDict(value) && Number.isInteger(value.pid) && Number(value.pid) > 0 && typeof (value.birth ?? '') === 'string'
  )
}

function lastNumber(dir: string): number {
  return Math.max(0, ...listIfThere(dir).map(Number).filter(Number.isInteger))
}

function birthOf(pid: number): string | undefined {
  return orUndefined(() => {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8')
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
    if (fields[0] === 'Z') return undefined
    return `${readIfThere('/proc/sys/kernel/random/boot_id')?.trim()} ${fields[19]}`
  })
}
