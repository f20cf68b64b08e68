import { isUtf8 } from 'node:buffer'
import { createCipheriv, createDecipheriv, createHmac, pbkdf2Sync, randomBytes, timingSafeEqual } from 'node:crypto'
import { isDict } from '#lib/data.ts'
import { NodemendError, tolerating, type Place } from '#lib/errors.ts'
import { noteUnreadSecret, rememberSecret } from '../secrets/known.ts'
import { isProgram, MIB, readUpTo, runProgram } from './disk.ts'
import { decodeText } from './encoding.ts'
import { Verbatim } from './verbatim.ts'

/** A longer text would slow the masking of all output. The values parsed from it are still masked. */
const LONGEST_MASKED_TEXT = 65_536

/** Each takes a key derivation. Those beyond are opened when a run comes to the host or the play that has them. */
const MOST_OPENED_AT_ONCE = 50

const passwords = new Set<string>()
/** The inline values that the passwords have been tried on, by their envelopes, and the text of those that opened. */
const tried = new Map<string, string | undefined>()

/** An inline `!vault` value. It needs no password until it is used. */
export class VaultValue extends Verbatim {
  readonly #envelope: string

  constructor(envelope: string, place: Place) {
    super(() => tried.get(envelope) ?? openVault(envelope, place).toString())
    this.#envelope = envelope
    if (tried.size < MOST_OPENED_AT_ONCE) this.openIfPossible()
    if (tried.get(envelope) === undefined) noteUnreadSecret()
  }

  /** So that it is masked before any task has read it. */
  openIfPossible(): void {
    if (passwords.size === 0 || tried.has(this.#envelope)) return
    const text = tolerating('vault', () => this.text)
    tried.set(this.#envelope, text)
  }
}

/** Every added password is tried on every vault, whatever its label. */
export function addVaultPassword(password: string): void {
  if (password === '') throw new NodemendError('vault', 'The vault password is empty.', { hint: 'Give the password.' })
  passwords.add(password)
  tried.clear()
  rememberSecret(password)
}

/** What the file holds or, if it is a program, prints. */
export function readPasswordFile(path: string, args: string[] = []): string {
  return isProgram(path)
    ? decodeText(runProgram(path, args, 'vault'), path).replace(/^[\r\n]+|[\r\n]+$/g, '')
    : decodeText(readUpTo(path, MIB), path).trim()
}

/** Adds the password of a file, and returns it. */
export function readVaultPasswordFile(path: string): string {
  const password = readPasswordFile(path)
  if (password === '') {
    throw new NodemendError('vault', `${path} gives an empty vault password.`, {
      hint: 'Put the password in it, on one line.',
      place: { file: path },
    })
  }
  addVaultPassword(password)
  return password
}

export function isVault(text: string): boolean {
  return text.startsWith('$ANSIBLE_VAULT;')
}

export function openVault(envelope: string, place: Place, candidates = passwords): Buffer {
  const { salt, signature, ciphertext } = parseEnvelope(envelope, place)
  for (const password of candidates) {
    const keys = pbkdf2Sync(password, salt, 10_000, 80, 'sha256')
    if (!timingSafeEqual(createHmac('sha256', keys.subarray(32, 64)).update(ciphertext).digest(), signature)) continue
    const padded = createDecipheriv('aes-256-ctr', keys.subarray(0, 32), keys.subarray(64)).update(ciphertext)
    const plain = padded.subarray(0, -padded.at(-1)!)
    if (plain.length <= LONGEST_MASKED_TEXT && isUtf8(plain)) rememberSecret(plain.toString())
    return plain
  }
  const message =
    passwords.size === 0
      ? 'This is encrypted with Ansible Vault, and no vault password was given.'
      : 'The vault password does not open this, or the encrypted text was altered.'
  throw new NodemendError('vault', message, {
    hint: 'Give its password with --vault-password-file FILE or --ask-vault-pass.',
    place,
  })
}

/** The same salt gives the same text. */
export function sealVault(text: string, password: string, given: string | undefined, label: string): string {
  rememberSecret([text, password])
  const salt = given === undefined ? randomBytes(32) : Buffer.from(given)
  const keys = pbkdf2Sync(password, salt, 10_000, 80, 'sha256')
  const padding = 16 - (Buffer.byteLength(text) % 16)
  const cipher = createCipheriv('aes-256-ctr', keys.subarray(0, 32), keys.subarray(64))
  const ciphertext = cipher.update(text + String.fromCharCode(padding).repeat(padding))
  const signature = createHmac('sha256', keys.subarray(32, 64)).update(ciphertext).digest()
  const body = Buffer.from([salt, signature, ciphertext].map((part) => part.toString('hex')).join('\n')).toString('hex')
  const header = ['', 'default'].includes(label) ? '1.1;AES256' : `1.2;AES256;${label}`
  return `$ANSIBLE_VAULT;${header}\n${body.replace(/.{1,80}/g, '$&\n')}`
}

/** Has every value that was parsed from a vault masked from now on. */
export function rememberVaultValues(value: unknown): void {
  if (Array.isArray(value) || isDict(value)) Object.values(value).forEach(rememberVaultValues)
  else if (!(value instanceof VaultValue)) rememberSecret(value instanceof Verbatim ? value.text : value)
}

/** A header line, then hex that holds three more lines of hex. */
function parseEnvelope(envelope: string, place: Place): Record<'salt' | 'signature' | 'ciphertext', Buffer> {
  const text = envelope.trim()
  const header = /^\$ANSIBLE_VAULT;1\.[12];AES256(?:;[^\r\n]*)?\s/.exec(text)?.[0]
  if (!header) {
    throw new NodemendError('vault', 'The vault header is not that of format 1.1 or 1.2 with AES256.', {
      hint: 'Encrypt it again with a current ansible-vault.',
      place,
    })
  }
  const body = fromHex(text.slice(header.length).replace(/\s+/g, ''))
  const [salt, signature, ciphertext] = body?.toString('latin1').split('\n').map(fromHex) ?? []
  if (salt && signature?.length === 32 && ciphertext?.length && ciphertext.length % 16 === 0) {
    return { salt, signature, ciphertext }
  }
  throw new NodemendError('vault', 'The encrypted text is damaged or cut short.', {
    hint: 'Restore it from version control, or encrypt it again.',
    place,
  })
}

function fromHex(text: string): Buffer | undefined {
  const bytes = Buffer.from(text, 'hex')
  return bytes.length * 2 === text.length ? bytes : undefined
}
