import { escape } from 'node:querystring'
import { isDict, shellQuote } from '#lib/data.ts'
import { PIECE, TextSet, type Span } from './text-set.ts'

/** The other lines of a secret file are its punctuation and keywords, such as `else` and `spec:`. */
const SECRET_LINE = /^(?!-----)(?:.{8}|(?=.*[A-Z\d])\S+$)/
/** A variable may contain itself. */
const DEEPEST = 200
/** In an INI file, `update_password=false` is text too. */
const NO_SECRET = /^(?:true|false|)$/i

const known = new TextSet()
let met = false
let metUnread = false

/** From now on this value is masked in every event, log and stored run. Lists and mappings count by their values. */
export function rememberSecret(value: unknown): void {
  let isEndless = false
  const visit = (item: unknown, depth: number) => {
    isEndless ||= depth > DEEPEST
    if (isScalar(item)) rememberText(String(item).trim())
    else if (!isEndless) forEachEntry(item, (_, inner) => visit(inner, depth + 1))
  }
  visit(value, 0)
}

/** For a secret whose value may stay unknown, or may have been another before. */
export function noteUnreadSecret(): void {
  met = metUnread = true
}

export function metUnreadSecrets(): boolean {
  return metUnread
}

/** Whether this process has come across any secret. */
export function metSecrets(): boolean {
  return met
}

export function isKnownSecret(text: string): boolean {
  return known.has(text.trim())
}

export function holdsKnownSecret(text: string): boolean {
  return knownSpans(text).length > 0
}

export function knownSpans(text: string): Span[] {
  return known.spansIn(text)
}

/** A text or a number, which may be one such as 2.0 that is kept in an object. */
export function isScalar(value: unknown): boolean {
  if (typeof value !== 'object') return typeof value === 'string' || typeof value === 'number'
  return value !== null && !isDict(value) && typeof value.valueOf() === 'number'
}

/** Of a list or a mapping. An entry that throws when it is read is passed over: that is for its user to report. */
export function forEachEntry(container: unknown, visit: (key: string, item: unknown) => void): void {
  if (!Array.isArray(container) && !isDict(container)) return
  for (const key of Object.keys(container)) {
    let item: unknown
    try {
      item = Reflect.get(container, key)
    } catch {
      continue
    }
    visit(key, item)
  }
}

function rememberText(secret: string): void {
  if (NO_SECRET.test(secret)) return
  met = true
  // To mask a shorter value everywhere would garble the output, and give it away.
  if (secret.length < PIECE || known.has(secret)) return
  const lines = secret
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => SECRET_LINE.test(line))
  for (const form of [...lines, ...spellingsOf(secret), Buffer.from(secret).toString('base64')]) known.add(form)
}

/** As it is, and as JSON, Python, YAML, a shell word and a URL spell it. */
function spellingsOf(secret: string): string[] {
  if (/^[\w.-]+$/.test(secret)) return [secret]
  const inJson = JSON.stringify(secret).slice(1, -1)
  const inPython = inJson.replaceAll('\\"', '"')
  return [
    secret,
    inJson,
    inJson.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
    inPython,
    inPython.replaceAll("'", "\\'"),
    secret.replaceAll("'", "''"),
    shellQuote(secret).replace(/^'(.*)'$/s, '$1'),
    escape(Buffer.from(secret).toString()),
  ]
}
