import { spawn } from 'node:child_process'
import { accessSync, constants, statSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Readable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { NodemendError } from '#lib/errors.ts'
import { signalProcess } from '#lib/pid-lock.ts'
import type { Command, CommandOutcome } from '#protocol/change.ts'
import type { Identity } from './identity.ts'

/** For each of stdout and stderr. What comes after is dropped, and the output says so. */
export const OUTPUT_LIMIT = 4 * 1024 * 1024
/** How long to read on after the command has ended: a daemon that it started may never close its output. */
const LINGER_MS = 1000
/** Between SIGTERM and SIGKILL. */
const GRACE_MS = 3000
export const SYSTEM_PATH = ['/usr/local/sbin', '/usr/local/bin', '/usr/sbin', '/usr/bin', '/sbin', '/bin']

// Node gives a child sockets, on which /dev/stdin and /dev/stderr cannot be opened; scripts expect pipes.
const THROUGH_PIPES = 'exec "$@" > >(cat <&0 &) 2> >(cat <&0 >&2 &)'
const STDIN_THROUGH_PIPE = ' < <(cat <&0 &)'

export interface ProcessOptions {
  cwd: string
  env: Record<string, string>
  identity?: Identity
  signal: AbortSignal
  /** Unlike `signal`, it gives the command time to clean up. */
  cutting?: AbortSignal
  pipes?: boolean
  onStart?: (pid: number) => void
  onOutput?: (stream: 'stdout' | 'stderr', text: string) => void
}

/** A status below 0 is the signal that ended it; 127 means that the program is not there. */
export async function runProcess(command: Command, options: ProcessOptions): Promise<CommandOutcome> {
  options.signal.throwIfAborted()
  const started = Date.now()
  const cwd = resolve(options.cwd, command.cwd ?? '.')
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new NodemendError('task-failed', `cannot run ${command.argv[0]} in ${cwd}: no such folder`)
  }
  const merged = Object.entries({ ...options.env, ...command.env })
  const env = Object.fromEntries(merged.filter((entry): entry is [string, string] => entry[1] !== null))
  if (!findProgram(command.argv[0] ?? '', env.PATH?.split(':') ?? [], cwd)) {
    return {
      rc: 127,
      notFound: true,
      stdout: '',
      stderr: `${command.argv[0]}: no such program`,
      started,
      ended: started,
    }
  }

  const { argv, ids } = wrap(command, options)
  // In a group of its own: a timeout ends its children too, and a lost connection ends nothing.
  const stdin = command.stdin === undefined ? 'ignore' : 'pipe'
  const child = spawn(argv[0]!, argv.slice(1), { cwd, env, ...ids, detached: true, stdio: [stdin, 'pipe', 'pipe'] })
  child.stdin?.on('error', () => {}).end(command.stdin)
  const stdout = collect(child.stdout!, (text) => options.onOutput?.('stdout', text))
  const stderr = collect(child.stderr!, (text) => options.onOutput?.('stderr', text))
  const kill = () => {
    if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL')
  }
  options.signal.addEventListener('abort', kill)
  let ending: Promise<void> | undefined
  const cut = () => (ending = child.pid ? endProcessGroup(child.pid) : undefined)
  options.cutting?.addEventListener('abort', cut)
  let linger: NodeJS.Timeout | undefined
  try {
    await new Promise((done, fail) => {
      child.on('error', fail).on('close', done)
      child.on('exit', () => (linger = setTimeout(done, LINGER_MS)))
      if (child.pid) options.onStart?.(child.pid)
    })
  } finally {
    clearTimeout(linger)
    options.signal.removeEventListener('abort', kill)
    options.cutting?.removeEventListener('abort', cut)
  }
  if (ending) {
    await ending
    throw new NodemendError('interrupted', 'the command was ended by a signal')
  }
  options.signal.throwIfAborted()
  const rc = child.exitCode ?? -(await import('node:os')).constants.signals[child.signalCode!]
  return { rc, stdout: stdout(), stderr: stderr(), started, ended: Date.now() }
}

export async function endProcessGroup(leader: number): Promise<void> {
  const deadline = performance.now() + GRACE_MS
  let alive = signalProcess(-leader, 'SIGTERM')
  while (alive && performance.now() < deadline) alive = await sleep(20).then(() => signalProcess(-leader, 0))
  if (alive) signalProcess(-leader, 'SIGKILL')
}

function wrap({ argv, stdin }: Command, { pipes, identity }: ProcessOptions) {
  const bash = pipes ? findProgram('bash', SYSTEM_PATH) : undefined
  const script = THROUGH_PIPES + (stdin === undefined ? '' : STDIN_THROUGH_PIPE)
  const piped = bash ? [bash, '--norc', '-c', script, 'nodemend', ...argv] : argv
  if (!identity) return { argv: piped }
  const { uid, gid, groups } = identity
  // spawn alone would drop the user's other groups.
  const setpriv = findProgram('setpriv', SYSTEM_PATH)
  if (!setpriv) return { argv: piped, ids: { uid, gid } }
  return { argv: [setpriv, `--reuid=${uid}`, `--regid=${gid}`, `--groups=${groups.join(',')}`, '--', ...piped] }
}

function findProgram(name: string, folders: string[], cwd = '/'): string | undefined {
  const candidates = name.includes('/') ? [resolve(cwd, name)] : folders.map((folder) => resolve(cwd, folder, name))
  return candidates.find((path) => {
    try {
      if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false
      accessSync(path, constants.X_OK)
      return true
    } catch {
      return false
    }
  })
}

function collect(stream: Readable, onText: (text: string) => void): () => string {
  let text = ''
  let dropped = 0
  stream.setEncoding('utf8').on('data', (piece: string) => {
    const kept = piece.slice(0, OUTPUT_LIMIT - text.length)
    dropped += piece.length - kept.length
    text += kept
    if (kept) onText(kept)
  })
  return () => (dropped ? `${text}\n[${dropped} more characters were dropped]` : text)
}
