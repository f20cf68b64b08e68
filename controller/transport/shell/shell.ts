import { PassThrough, type Readable, type Writable } from 'node:stream'
import { stripVTControlCharacters } from 'node:util'
import { NodemendError } from '#lib/errors.ts'
import type { Emit } from '../../model/events.ts'
import type { Target } from '../config/target.ts'
import type { Trust } from '../host-keys/trust.ts'

/** What each transport provides: commands in the login shell of a host. */
export interface Shell {
  open: (command: string) => Promise<Channel>
  trust?: Trust
  /** It is a socket of this process, with no program or bastion in between. */
  isDirect?: boolean
  close: () => void
}

export interface Channel {
  stdin: Writable
  stdout: Readable
  stderr: Readable
  /** Settles once the output has been read. No status means that the connection was lost. */
  exit: Promise<number | undefined>
  abort: () => void
}

/** A shell, with the host that it is on and where its events go. */
export interface HostShell {
  shell: Shell
  target: Target
  emit: Emit
}

const TAIL = 8192

/** The same bytes in a stream that ends, and never fails, however its source goes. */
export function outputOf(source: Readable): Readable {
  const output = new PassThrough()
  source.on('error', ignore).once('close', () => output.end())
  return source.pipe(output)
}

/** Drains a stream, and keeps only its end. */
export function tailOf(stream: Readable): () => string {
  let tail = ''
  stream.setEncoding('utf8').on('data', (text: string) => (tail = (tail + text).slice(-TAIL)))
  return () => tail
}

/** The end of a host's text, fit for a message. */
export function excerpt(text: string): string {
  const lines = stripVTControlCharacters(text.slice(-TAIL)).split('\n')
  const clean = lines.map((line) => line.replace(/\p{Cc}/gu, ' ').trim()).filter(Boolean)
  return clean.slice(-8).join(' | ').slice(-600)
}

export function connectionLost(): NodemendError {
  return new NodemendError('unreachable', 'The connection was lost.', { hint: 'Check the host, and run again.' })
}

export function ignore(): void {}

export interface ExecOptions {
  user?: string
  /** No sudo if the login user owns this folder. */
  unlessOwnerOf?: string
  /** In /bin/sh whatever the login shell is, and without what its rc files print. `user` implies it. */
  posix?: boolean
}

export type Exec = (command: string, options?: ExecOptions) => Promise<{ rc: number; stdout: string; stderr: string }>
