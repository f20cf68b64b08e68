import { escape } from 'node:querystring'
import { isDict, shellQuote, type Dict } from '../protocol/data.ts'

export const MASK = '********'

/** Masking a shorter value everywhere would garble the output and give it away; a longer one fits no pattern. */
const SECRET_PIECES = /.{4,4096}/gs

/** Shorter lines of a secret file are its punctuation and keywords. */
const SHORTEST_SECRET_LINE = 12

const SECRET_NAME = /(?:^|[_-])(?:pass|passwd|password|passphrase|secret|token|private_key|certificate_key)$/i

/**
 * Each shape captures what stays before the secret, and stands under a mark that it cannot match without.
 * Lengths are bounded where a host's output could make one quadratic.
 */
const SHAPES_BY_MARK = {
  '@': [
    /(:\/\/)[^\s/'"]+(?=@)/g,
    /(:\/\/)[^\s/:'"@]+:(?!\d+\/)[^\s'"@]{1,200}(?=@)/g,
    /(proxy["']?\s*[=:]\s*["']?)(?!\w+:\/\/)[^\s/:'"]{1,100}:[^\s'"]{1,200}(?=@)/gi,
    /((?:^|[\s"'=]))(?!\w+:\/\/)[\w.%-]+:[^\s'"/]{1,200}(?=@[\w.-]+:\d+)/gm,
    /^()(?!mailto:)[\w.%-]+:[^\s/]+(?=@[\w.-]+$)/g,
  ],
  'PRIVATE KEY': [/(-----BEGIN [A-Z ]*PRIVATE KEY-----)[\s\S]*?(?=-----END |$)/g],
  'client-key-data': [/(client-key-data["']?:\s*["']?)[\w+/=]+/g],
  '[.][a-z0-9]{16}': [/(\b[a-z0-9]{6}\.)(?=[a-z]*\d)[a-z0-9]{16}\b(?![.-]\w)/g],
  eyJ: [/((?<![\w-])eyJ[\w-]{8,}\.)[\w-]{8,}\.[\w-]{8,}/g],
}
const SECRET_SHAPES = Object.values(SHAPES_BY_MARK).flat()

/** Most texts hold none, and are spared the search. */
const ANY_MARK = new RegExp(Object.keys(SHAPES_BY_MARK).join('|'))

/** What slurp makes of a key or a kubeconfig. */
const ENCODED = /^[A-Za-z0-9+/]{16,}={0,2}$/

const known = new Set<string>()
let knownPattern: RegExp | undefined

/** From now on this value is masked in every event, log and stored run. Lists and mappings count by their strings. */
export function rememberSecret(value: unknown): void {
  if (Array.isArray(value)) value.forEach(rememberSecret)
  else if (isDict(value)) Object.values(value).forEach(rememberSecret)
  else if (typeof value === 'string' && !known.has(value)) {
    for (const piece of formsOf(value.trim()).flatMap((form) => form.match(SECRET_PIECES) ?? [])) {
      if (!known.has(piece)) knownPattern = undefined
      known.add(piece)
    }
  }
}

/** Remembers the variables whose names say that they are secret. A template or a flag is not itself one. */
export function rememberNamedSecrets(variables: Dict): void {
  for (const name of Object.keys(variables).filter(isSecretName)) {
    const value = variables[name]
    if (typeof value !== 'string' || !/\{[{%]|^(?:true|false)$/i.test(value)) rememberSecret(value)
  }
}

/** Whether a variable of this name holds a secret, such as `ansible_become_password`. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name)
}

export function maskText(text: string): string {
  if (ENCODED.test(text) && holdsSecret(Buffer.from(text, 'base64').toString('latin1'))) return MASK
  let masked = text
  if (ANY_MARK.test(text)) for (const shape of SECRET_SHAPES) masked = masked.replace(shape, `$1${MASK}`)
  if (known.size === 0) return masked
  knownPattern ??= anyOf([...known].sort((a, b) => b.length - a.length))
  return masked.replace(knownPattern, MASK)
}

/** A copy without secrets, or the value itself when it holds none. */
export function mask<T>(value: T): T {
  if (typeof value === 'string') return maskText(value) as T
  if (Array.isArray(value)) {
    const items: unknown[] = isKeyInLines(value) ? maskText(value.join('\n')).split('\n') : value.map(mask)
    return items.every((item, index) => Object.is(item, value[index])) ? value : (items as T)
  }
  if (!isDict(value)) return value
  let copy: Dict | undefined
  for (const key of Object.keys(value)) {
    const item = value[key]
    const isSecret = item && (typeof item === 'string' || typeof item === 'number') && isSecretName(key)
    const masked = isSecret ? MASK : mask(item)
    if (!Object.is(masked, item)) (copy ??= { ...value })[key] = masked
  }
  return (copy ?? value) as T
}

/** As it is, line by line, and as JSON, a shell word and a URL spell it. */
function formsOf(secret: string): string[] {
  if (secret.length < 4) return []
  const lines = secret
    .split(/\s*\n\s*/)
    .filter((line) => line.length >= SHORTEST_SECRET_LINE && !line.startsWith('-----'))
  const inShell = shellQuote(secret).replace(/^'(.*)'$/s, '$1')
  return [secret, ...lines, JSON.stringify(secret).slice(1, -1), inShell, escape(Buffer.from(secret).toString())]
}

/** As in `stdout_lines`, where no line by itself looks like a key. */
function isKeyInLines(items: unknown[]): boolean {
  return items.every((item) => typeof item === 'string') && items.some((line) => line.endsWith('PRIVATE KEY-----'))
}

function holdsSecret(text: string): boolean {
  return maskText(text) !== text
}

function anyOf(texts: string[]): RegExp {
  return new RegExp(texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'), 'g')
}
