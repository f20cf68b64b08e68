import * as fs from 'node:fs'
import { join } from 'node:path'
import { errnoOf, isError } from './errors.ts'
import { inFormat, listIfThere, makePrivateDir, readIfThere } from './stored.ts'

// A lock that dies with its holder. Each taking links a file with the next number, and the highest number counts:
// two that find the same dead holder try for the same name, and only one gets it.

const FORMAT = 1

interface Process {
  pid: number
  /** Boot and start time, where /proc tells them, so that a reused pid is not taken for the holder. */
  birth?: string
}

export interface Holder<Note> {
  /** The holder itself, then the children that keep the lock should it die. */
  processes: Process[]
  note: Note
}

export interface PidLock<Note> {
  update: (note: Note, children?: number[]) => void
  release: () => void
}

export function takeLock<Note>(dir: string, note: Note): { lock: PidLock<Note> } | { holder: Holder<Note> } {
  makePrivateDir(dir)
  const draft = join(dir, `.${process.pid}`)
  const writeDraft = (pids: number[], current: Note) => {
    const processes = pids.map((pid) => ({ pid, birth: birthOf(pid) }))
    fs.writeFileSync(draft, JSON.stringify({ format: FORMAT, processes, note: current }), { mode: 0o600 })
  }
  for (;;) {
    const last = lastNumber(dir)
    const holder = liveHolder<Note>(dir, last)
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
export function lockHolder<Note>(dir: string): Holder<Note> | undefined {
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
  try {
    return process.kill(pid, signal)
  } catch {
    return false
  }
}

function liveHolder<Note>(dir: string, number: number): Holder<Note> | undefined {
  try {
    const file = join(dir, String(number))
    const holder = inFormat<Holder<Note>>(JSON.parse(readIfThere(file) ?? ''), file, FORMAT)
    return holder.processes.some(isRunning) ? holder : undefined
  } catch (error) {
    // Empty: released, or lost with the power.
    if (error instanceof SyntaxError || isError(error, 'unreadable-file')) return undefined
    throw error
  }
}

function lastNumber(dir: string): number {
  return Math.max(0, ...listIfThere(dir).map(Number).filter(Number.isInteger))
}

function birthOf(pid: number): string | undefined {
  try {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8')
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
    if (fields[0] === 'Z') return undefined
    return `${readIfThere('/proc/sys/kernel/random/boot_id')?.trim()} ${fields[19]}`
  } catch {
    return undefined
  }
}
