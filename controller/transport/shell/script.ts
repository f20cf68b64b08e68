// Starts a POSIX script through any login shell, and through sudo.
import { randomBytes } from 'node:crypto'
import type { Readable } from 'node:stream'
import { shellQuote } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import { within } from '#lib/stopping.ts'
import type { Target } from '../config/target.ts'
import { connectionLost, excerpt, tailOf, type Channel, type ExecOptions, type HostShell } from './shell.ts'
import { answerSudo, explainMethod, explainSudo } from './sudo.ts'

/** A script that is past the login shell and sudo. Its stdout continues with its own first byte. */
export interface Started {
  channel: Channel
  /** The end of the script's own stderr. */
  stderr: () => string
  /** All that came on stderr before this is not the script's. */
  marker: string
}

interface ScriptOptions extends ExecOptions {
  onOpen?: (channel: Channel) => void
}

/** Without a fork, unlike `id`. */
export const IS_ROOT = '[ -O / ]'

const NO_METHOD = 'nodemend-cannot-become'
const MOST_NOISE = 1024 * 1024

/** Joins a script's lines, since csh takes no line break inside quotes. Interpolated values are inserted as they are. */
export function sh(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  const lines = String.raw(parts, ...values).split('\n')
  return lines
    .map((line) => line.trim())
    .filter(Boolean)
    .reduce((script, line) => script + (/(^|\s)(then|else|do|in|\{|\|\||&&)$|;$/.test(script) ? ' ' : '; ') + line)
}

export function newNonce(): string {
  return randomBytes(8).toString('hex')
}

export async function startScript(remote: HostShell, script: string, options: ScriptOptions): Promise<Started> {
  const { shell, target } = remote
  const nonce = newNonce()
  const marker = `nodemend-begin-${nonce}\n`
  // sudo shows %% as %, so a mere echo of the command line is never taken for the prompt.
  const prompt = `nodemend-sudo-${nonce}-%:`
  const announced = `echo ${marker.trim()} >&2; echo ${marker.trim()}; ${script}`
  const opening = shell.open(commandFor(target, announced, prompt.replace('%', '%%'), options))
  const channel = await withTimeout(target, 'sshd did not start a command', opening)
  options.onOpen?.(channel)
  const tail = tailOf(channel.stderr)
  const sudo = answerSudo(remote, channel, prompt)

  async function begin(): Promise<void> {
    const noise = await readUntil(channel.stdout, marker)
    if (noise === undefined) return
    const status = await channel.exit
    if (status === undefined) throw connectionLost()
    if (noise.includes(NO_METHOD)) throw explainMethod(target)
    throw explainEarlyEnd(excerpt(`${noise}\n${tail().replaceAll(prompt, '')}`) || `exit status ${status}`, options)
  }

  const waitingFor = options.user ? 'The login shell or sudo' : 'The login shell'
  const started = Promise.race([begin(), sudo.refusal]).finally(sudo.stop)
  await abortOnError(channel, withTimeout(target, `${waitingFor} did not start the command`, started))
  return { channel, marker, stderr: after(marker, tail) }
}

/** A closure of its own: one inside `startScript` would keep a closed connection in memory. */
function after(marker: string, text: () => string): () => string {
  return () => text().split(marker).at(-1)!
}

function commandFor(target: Target, script: string, prompt: string, { user, unlessOwnerOf }: ScriptOptions): string {
  let launcher = 'unset SUDO_USER; eval "$1"'
  if (user !== undefined) {
    const asking = target.becomePassword === undefined ? ['-n'] : ['-S', '-p', prompt]
    const sudo = [...target.sudo, '-H', ...asking, '-u', user, '--', target.shell, '-c'].map(shellQuote).join(' ')
    const isUser = user === 'root' ? IS_ROOT : `[ "$(id -un)" = ${shellQuote(user)} ]`
    const isOwner = unlessOwnerOf ? ` || [ -O ${shellQuote(unlessOwnerOf)} ]` : ''
    const become = target.otherMethod ? `{ echo ${NO_METHOD}; exit 1; }` : `exec ${sudo} "$1"`
    launcher = `${isUser}${isOwner} || ${become}; ${launcher}`
  }
  return `exec ${[target.shell, '-c', launcher, 'nodemend', script].map(quoteForAnyShell).join(' ')}`
}

/** Inside single quotes csh still expands `!` and fish still reads `\`, so both go outside. */
function quoteForAnyShell(word: string): string {
  return /^[\w/.-]+$/.test(word) ? word : `'${word.replace(/['\\!]/g, "'\\$&'")}'`
}

function explainEarlyEnd(said: string, { user }: ScriptOptions): NodemendError {
  if (user === undefined || !/sudo|may not run|not allowed to/i.test(said)) {
    return new NodemendError('agent-start', `The login shell did not run the command: ${said}`, {
      hint: 'Check that `ssh HOST true` works: the account needs a shell, a valid password and no forced command.',
    })
  }
  return explainSudo(said, user)
}

/** Reads up to the end of a marker, and leaves the rest in the stream. If the stream ends first, gives what it held. */
export async function readUntil(stream: Readable, marker: string): Promise<string | undefined> {
  let text = ''
  for await (const chunk of stream.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    const from = Math.max(0, text.length - marker.length)
    text += chunk.toString('latin1')
    const at = text.indexOf(marker, from)
    if (at >= 0) return void stream.unshift(Buffer.from(text.slice(at + marker.length), 'latin1'))
    if (text.length > MOST_NOISE) {
      throw new NodemendError('protocol', 'The host printed more than 1 MiB before the agent started.', {
        hint: 'Keep the login shell’s rc files quiet when there is no terminal.',
      })
    }
  }
  return Buffer.from(text, 'latin1').toString()
}

/** sudo may wait for DNS or a directory server, so these steps get more time than a connection does. */
export function withTimeout<T>(target: Target, problem: string, step: Promise<T>): Promise<T> {
  const seconds = target.timeout * 4
  const hint = 'Look for an rc file that waits, a slow sudo or an overloaded host. ansible_timeout allows more time.'
  return within(seconds, step, new NodemendError('unreachable', `${problem} within ${seconds} s.`, { hint }))
}

export async function abortOnError<T>(channel: Channel, step: Promise<T>): Promise<T> {
  try {
    return await step
  } catch (error) {
    channel.abort()
    throw error
  }
}
