// The password hash of Provos and Mazières, on Blowfish.
import { once } from '#lib/data.ts'
import { failed } from '../values/limits.ts'

const DIGITS = './ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789'
const BASE64 = `${DIGITS.slice(2)}+/`
/** The state has 18 subkeys, and then four boxes of 256 words. */
const KEYS = 18
const WORDS = KEYS + 4 * 256

/** Blowfish starts from the fraction of pi, here by Machin's formula. */
const firstState = once(() => {
  const one = 1n << BigInt(32 * (WORDS + 2))
  const arctangentOfInverse = (x: bigint) => {
    let sum = 0n
    for (let power = one / x, n = 1n; power !== 0n; power /= -x * x, n += 2n) sum += power / n
    return sum
  }
  const digits = (16n * arctangentOfInverse(5n) - 4n * arctangentOfInverse(239n)).toString(16).slice(1)
  return wordsOf(Buffer.from(digits, 'hex'), WORDS)
})

export function bcrypt(password: Buffer, saltText: string, cost: number, ident: string): string {
  if (!/^2[aby]$/.test(ident)) throw failed('The `ident` of bcrypt must be one of: 2a, 2b, 2y.')
  const saltBytes = Buffer.from(translate(saltText, DIGITS, BASE64), 'base64')
  const [key, salt] = [wordsOf(Buffer.concat([password, Buffer.alloc(1)]), KEYS), wordsOf(saltBytes, KEYS)]
  const state = firstState().slice()
  const noSalt = new Int32Array(4)
  expand(state, key, salt)
  for (let round = 0; round < 2 ** cost; round++) for (const words of [key, salt]) expand(state, words, noSalt)

  const text = wordsOf(Buffer.from('OrpheanBeholderScryDoubt'), 6)
  for (let turn = 0; turn < 3 * 64; turn++) encipher(state, text.subarray(2 * (turn % 3)))
  const sum = Buffer.alloc(24)
  text.forEach((word, index) => sum.writeInt32BE(word, 4 * index))
  const encode = (bytes: Buffer) => translate(bytes.toString('base64').replace(/=+$/, ''), BASE64, DIGITS)
  return `$${ident}$${String(cost).padStart(2, '0')}$${encode(saltBytes)}${encode(sum.subarray(0, 23))}`
}

function expand(state: Int32Array, key: Int32Array, salt: Int32Array): void {
  for (let at = 0; at < KEYS; at++) state[at]! ^= key[at]!
  const block = new Int32Array(2)
  for (let at = 0; at < WORDS; at += 2) {
    block[0]! ^= salt[at & 3]!
    block[1]! ^= salt[(at + 1) & 3]!
    encipher(state, block)
    state[at] = block[0]!
    state[at + 1] = block[1]!
  }
}

function encipher(state: Int32Array, block: Int32Array): void {
  let left = block[0]!
  let right = block[1]!
  for (let round = 0; round < 16; round++) {
    const word = left ^ state[round]!
    const sum = state[KEYS + (word >>> 24)]! + state[KEYS + 256 + ((word >>> 16) & 255)]!
    left = right ^ ((sum ^ state[KEYS + 512 + ((word >>> 8) & 255)]!) + state[KEYS + 768 + (word & 255)]!)
    right = word
  }
  block[0] = right ^ state[17]!
  block[1] = left ^ state[16]!
}

/** The bytes are repeated or cut as needed. */
function wordsOf(bytes: Buffer, length: number): Int32Array {
  const filled = Buffer.alloc(4 * length, bytes)
  return Int32Array.from({ length }, (_, index) => filled.readInt32BE(4 * index))
}

function translate(text: string, from: string, to: string): string {
  return text.replace(/./g, (character) => to[from.indexOf(character)]!)
}
