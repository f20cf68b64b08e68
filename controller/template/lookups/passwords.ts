// The lookups that make up a password.
import { resolve } from 'node:path'
import { messageOf } from '#lib/errors.ts'
import { readIfThere, replaceFile } from '#lib/stored.ts'
import { expandHome } from '../../files/disk.ts'
import { parseKeyValues } from '../../files/key-value.ts'
import { rememberSecret } from '../../secrets/index.ts'
import { hashPassword, randomSalt } from '../filters/crypt.ts'
import { allowEffect } from '../values/effects.ts'
import { checkItems, failed } from '../values/limits.ts'
import { picker, randomText, shuffled } from '../values/random.ts'
import { toText } from '../values/text.ts'
import { asString, isList } from '../values/types.ts'
import type { Builtins, Call } from '../values/values.ts'
import { optionsOf, playbookDir, UNSET } from './options.ts'

const LOWER = 'abcdefghijklmnopqrstuvwxyz'
const UPPER = LOWER.toUpperCase()
const DIGITS = '0123456789'
const PUNCTUATION = '!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~'
const WHITESPACE = ' \t\n\r\v\f'
const ALPHABETS = new Map([
  ['ascii_letters', LOWER + UPPER],
  ['ascii_lowercase', LOWER],
  ['ascii_uppercase', UPPER],
  ['digits', DIGITS],
  ['hexdigits', `${DIGITS}abcdefABCDEF`],
  ['octdigits', '01234567'],
  ['printable', DIGITS + LOWER + UPPER + PUNCTUATION + WHITESPACE],
  ['punctuation', PUNCTUATION],
  ['whitespace', WHITESPACE],
])
const PASSWORD = { length: 20, chars: UNSET, encrypt: '', ident: '', seed: '' }
const RANDOM_STRING = {
  length: 8,
  upper: true,
  lower: true,
  numbers: true,
  special: true,
  min_upper: 0,
  min_lower: 0,
  min_numeric: 0,
  min_special: 0,
  override_special: '',
  override_all: '',
  ignore_similar_chars: false,
  similar_chars: 'il1LoO0',
  base64: false,
}

/** What previews would have written to each file. The run that follows one writes the same. */
const unwritten = new Map<string, string>()

export const passwordLookups: Builtins = {
  password: (call) => call.args.map((term) => password(call, asString(term))),
  random_string: (call) => [randomString(optionsOf(call, RANDOM_STRING))],
}

function password(call: Call, term: string): string {
  const [, first = '', tail = ''] = /^([^ ]*)(.*)/s.exec(term)!
  const { values, rest } = parseKeyValues(tail)
  const { length, chars, encrypt, seed, ...options } = optionsOf(call, PASSWORD, values)
  const path = resolve(playbookDir(call), expandHome(first + rest.trimEnd()))
  const isKept = path !== '/dev/null'
  const stored = isKept ? onFile(path, () => readIfThere(path)?.trimEnd()) : undefined
  const draft = unwritten.get(path)
  const known = stored === undefined || draft?.startsWith(`${stored} salt=`) ? draft : stored
  const line = known ?? randomText(alphabetOf(chars), checkItems(length), picker(seed || null))
  const [
    ,
    plain = '',
    salt = encrypt && randomSalt(encrypt),
    ident = encrypt === 'bcrypt' ? options.ident || '2b' : '',
  ] = /^(.*?)(?: salt=(\S+)(?: ident=(\S+))?)?$/s.exec(line)!
  if (ident && options.ident && ident !== options.ident)
    throw failed(`${path} has the ident ${ident}, not ${options.ident}.`, 'Change one of them.')
  rememberSecret(plain)

  const content = plain + (salt && ` salt=${salt}`) + (ident && ` ident=${ident}`)
  if (isKept && content !== stored) {
    unwritten.set(path, content)
    if (call.frame.variable('ansible_check_mode') === false && allowEffect()) {
      onFile(path, () => replaceFile(path, `${content}\n`))
      unwritten.delete(path)
    }
  }
  return encrypt ? hashPassword(plain, encrypt, { salt, ident }) : plain
}

function onFile<T>(path: string, work: () => T): T {
  try {
    return work()
  } catch (error) {
    throw failed(`The password file ${path} cannot be used: ${messageOf(error)}`, 'Check its path, owner and mode.')
  }
}

/** In a text, commas separate the parts, and two stand for a comma. */
function alphabetOf(chars: unknown = ['ascii_letters', 'digits', '.,:-_']): string {
  const parts = isList(chars)
    ? chars.map(toText)
    : [toText(chars).includes(',,') ? ',' : '', ...toText(chars).split(',')]
  return parts
    .map((part) => ALPHABETS.get(part) ?? part)
    .join('')
    .replace(/["']/g, '')
}

function randomString(options: typeof RANDOM_STRING): string {
  const similar = options.ignore_similar_chars ? options.similar_chars : ''
  const distinct = (alphabet: string) => alphabet.replace(/./g, (one) => (similar.includes(one) ? '' : one))
  const kinds: [alphabet: string, isUsed: boolean, fewest: number][] = options.override_all
    ? [[options.override_all, true, 0]]
    : [
        [distinct(UPPER), options.upper, options.min_upper],
        [distinct(LOWER), options.lower, options.min_lower],
        [distinct(DIGITS), options.numbers, options.min_numeric],
        [options.override_special || distinct(PUNCTUATION), options.special, options.min_special],
      ]
  const needed = kinds.map(([alphabet, , fewest]) => randomText(alphabet, checkItems(fewest))).join('')
  const all = kinds.map(([alphabet, isUsed]) => (isUsed ? alphabet : '')).join('')
  const text = shuffled(Array.from(needed + randomText(all, checkItems(options.length) - needed.length))).join('')
  return options.base64 ? Buffer.from(text).toString('base64') : text
}
