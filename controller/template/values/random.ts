// Picks at random. With a seed the picks are Python's, so that a cron minute or a salt stays what Ansible made it.
import { createHash, randomBytes } from 'node:crypto'
import { failed } from './limits.ts'
import { toText } from './text.ts'
import { isFloat, isNumber } from './types.ts'

const WORDS = 624

/** Gives an integer from 0 up to, but not including, the bound. */
export type Picker = (bound: number) => number

export function picker(seed: unknown = null): Picker {
  const next = seed === null ? () => randomBytes(4).readUInt32BE() : mersenneTwister(keyOf(seed))
  const bits = (count: number): number => (count <= 32 ? next() >>> (32 - count) : next() + bits(count - 32) * 2 ** 32)
  return (bound) => {
    if (!Number.isSafeInteger(bound) || bound < 1) throw failed('There is nothing to pick from.')
    for (;;) {
      const value = bits(bound.toString(2).length)
      if (value < bound) return value
    }
  }
}

export function shuffled<T>(items: readonly T[], pick = picker()): T[] {
  const result = [...items]
  for (let at = result.length - 1; at > 0; at--) {
    const other = pick(at + 1)
    ;[result[at], result[other]] = [result[other]!, result[at]!]
  }
  return result
}

export function randomText(alphabet: string, length: number, pick = picker()): string {
  const characters = Array.from(alphabet)
  return Array.from({ length }, () => characters[pick(characters.length)]).join('')
}

/** The seed as one large integer, in words of 32 bits with the lowest first. */
function keyOf(seed: unknown): number[] {
  const text = Buffer.from(toText(seed))
  const digits = text.toString('hex') + createHash('sha512').update(text).digest('hex')
  let rest = isNumber(seed) && !isFloat(seed) ? BigInt(Math.abs(Number(seed))) : BigInt(`0x${digits}`)
  const key: number[] = []
  do key.push(Number(rest & 0xffffffffn))
  while ((rest >>= 32n) > 0n)
  return key
}

/** MT19937, of Matsumoto and Nishimura. */
function mersenneTwister(key: number[]): () => number {
  const state = new Uint32Array(WORDS).fill(19650218)
  const spread = (at: number, factor: number) => Math.imul(state[at - 1]! ^ (state[at - 1]! >>> 30), factor)
  for (let at = 1; at < WORDS; at++) state[at] = spread(at, 1812433253) + at
  let at = 1
  const stir = (factor: number, added: number) => {
    state[at] = (state[at]! ^ spread(at, factor)) + added
    if (++at === WORDS) [state[0], at] = [state[WORDS - 1]!, 1]
  }
  for (let turn = 0; turn < Math.max(WORDS, key.length); turn++)
    stir(1664525, key[turn % key.length]! + (turn % key.length))
  for (let turn = 1; turn < WORDS; turn++) stir(1566083941, -at)
  state[0] = 0x80000000

  let turn = 0
  return () => {
    const now = turn++ % WORDS
    const joined = (state[now]! & 0x80000000) | (state[(now + 1) % WORDS]! & 0x7fffffff)
    let word = (state[now] = state[(now + 397) % WORDS]! ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0))
    word ^= word >>> 11
    word ^= (word << 7) & 0x9d2c5680
    word ^= (word << 15) & 0xefc60000
    return (word ^ (word >>> 18)) >>> 0
  }
}
