// The password hashes of /etc/shadow, which Node does not have.
import { createHash } from 'node:crypto'
import { oncePerKey } from '#lib/data.ts'
import { rememberSecret } from '../../secrets/index.ts'
import { oneOf } from '../values/call.ts'
import { onlyOnDemand } from '../values/effects.ts'
import { failed } from '../values/limits.ts'
import { randomText } from '../values/random.ts'
import { bcrypt } from './bcrypt.ts'

const DIGITS = './0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz'
const UNWRITTEN_ROUNDS = 5000

/** The rounds are the fewest, Ansible's and the most. The last keeps a slip of the pen from stopping a run for hours. */
const SCHEMES = {
  md5_crypt: { saltSize: 8, rounds: [1000, 1000, 1000], hash: md5Crypt },
  sha256_crypt: { saltSize: 16, rounds: [1000, 535_000, 10_000_000], hash: shaCrypt('sha256', '5', 21) },
  sha512_crypt: { saltSize: 16, rounds: [1000, 656_000, 10_000_000], hash: shaCrypt('sha512', '6', 22) },
  bcrypt: { saltSize: 22, rounds: [4, 12, 18], hash: bcrypt },
} as const

export interface HashOptions {
  salt?: string
  saltSize?: number
  rounds?: number
  /** The revision of bcrypt, such as `2y`. */
  ident?: string
}

/** One takes about a second, and every host asks for the same. */
const hashOnce = oncePerKey((key) => {
  const [name, password, salt, rounds, ident] = JSON.parse(key) as [string, string, string, number, string]
  const hash = schemeNamed(name).hash(Buffer.from(password), salt, rounds, ident)
  rememberSecret(hash)
  return hash
})

export function hashPassword(password: string, name: string, options: HashOptions = {}): string {
  const { saltSize, rounds: limits } = schemeNamed(name)
  const salt = options.salt || randomSalt(name, options.saltSize)
  const rounds = options.rounds || limits[1]
  rememberSecret(password)
  if (!/^[./A-Za-z\d]*$/.test(salt) || salt.length > saltSize || (name === 'bcrypt' && salt.length < saltSize))
    throw failed(`This is no salt for ${name}.`, `Give ${saltSize} letters, digits, dots or slashes.`)
  if (rounds < limits[0] || rounds > limits[2]) throw failed(`${name} takes from ${limits[0]} to ${limits[2]} rounds.`)
  if (password.includes('\0') || password.length > 4096) throw failed('The password is too long or has a NUL in it.')
  onlyOnDemand('password_hash')
  return hashOnce(JSON.stringify([name, password, salt, rounds, options.ident || '2b']))
}

export function randomSalt(name: string, size?: number): string {
  return randomText(DIGITS, size || schemeNamed(name).saltSize)
}

function schemeNamed(name: string) {
  return oneOf<(typeof SCHEMES)[keyof typeof SCHEMES]>(SCHEMES, name, 'kind of password hash')
}

function md5Crypt(password: Buffer, salt: string, rounds: number): string {
  const mixed = bitsOf(password.length).map((isSet) => (isSet ? '\0' : password.subarray(0, 1)))
  const other = Buffer.alloc(password.length, digest('md5', [password, salt, password]))
  const sum = stretch('md5', digest('md5', [password, '$1$', salt, other, ...mixed]), password, salt, rounds)
  return `$1$${salt}$${encode(sum, [0, 6, 12, 1, 7, 13, 2, 8, 14, 3, 9, 15, 4, 10, 5, 11])}`
}

/** Ulrich Drepper's scheme. Each group of three bytes of the result starts `stride` further on. */
function shaCrypt(algorithm: string, id: string, stride: number) {
  return (password: Buffer, salt: string, rounds: number): string => {
    const other = digest(algorithm, [password, salt, password])
    const mixed = bitsOf(password.length).map((isSet) => (isSet ? other : password))
    const start = digest(algorithm, [password, salt, Buffer.alloc(password.length, other), ...mixed])
    const key = Buffer.alloc(password.length, digest(algorithm, Array<Buffer>(password.length).fill(password)))
    const spice = digest(algorithm, [salt.repeat(16 + start[0]!)]).subarray(0, salt.length)
    const sum = stretch(algorithm, start, key, spice, rounds)
    const third = Math.floor(sum.length / 3)
    const order = Array.from(
      { length: 3 * third },
      (_, at) => (Math.floor(at / 3) * stride + (at % 3) * third) % (3 * third),
    )
    const text = encode(sum, [...order, ...(sum.length === 64 ? [63] : [31, 30])])
    return `$${id}$${rounds === UNWRITTEN_ROUNDS ? '' : `rounds=${rounds}$`}${salt}$${text}`
  }
}

function stretch(algorithm: string, start: Buffer, key: Buffer, salt: Buffer | string, rounds: number): Buffer {
  // What goes with the sum repeats after 42 rounds.
  const others = Array.from({ length: 42 }, (_, round) => {
    const middle = [...(round % 3 ? [Buffer.from(salt)] : []), ...(round % 7 ? [key] : [])]
    return Buffer.concat(round % 2 ? [key, ...middle] : [...middle, key])
  })
  let sum = start
  for (let round = 0; round < rounds; round++)
    sum = digest(algorithm, round % 2 ? [others[round % 42]!, sum] : [sum, others[round % 42]!])
  return sum
}

function digest(algorithm: string, parts: (Buffer | string)[]): Buffer {
  return parts.reduce((hash, part) => hash.update(part), createHash(algorithm)).digest()
}

/** The lowest first. */
function bitsOf(number: number): boolean[] {
  return number === 0 ? [] : [number % 2 === 1, ...bitsOf(number >> 1)]
}

function encode(sum: Buffer, order: number[]): string {
  let text = ''
  for (let at = 0; at < order.length; at += 3) {
    const group = order.slice(at, at + 3)
    const value = group.reduce((high, index) => (high << 8) | sum[index]!, 0)
    for (let digit = 0; digit <= group.length; digit++) text += DIGITS[(value >> (6 * digit)) & 63]
  }
  return text
}
