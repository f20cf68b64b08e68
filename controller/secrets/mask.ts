import { isDict, type Dict } from '#lib/data.ts'
import { shapedSpans } from '#lib/secret-shapes.ts'
import { isKnownSecret, isScalar, knownSpans } from './known.ts'
import { isSecretName } from './names.ts'
import type { Span } from './text-set.ts'

export const MASK = '********'

/** What slurp makes of a key or a kubeconfig. */
const ENCODED = /^[A-Za-z0-9+/]{6,}={0,2}$/

export function maskText(text: string): string {
  return maskSpans(text, secretSpans(text))
}

export function secretSpans(text: string): Span[] {
  const isEncoded = text.length % 4 === 0 && ENCODED.test(text)
  if (isEncoded && secretSpans(Buffer.from(text, 'base64').toString()).length > 0) return [[0, text.length]]
  return [...shapedSpans(text), ...knownSpans(text)]
}

/** Spans that overlap or touch become one mask. */
export function maskSpans(text: string, spans: Span[]): string {
  if (spans.length === 0) return text
  let masked = ''
  let done = -1
  for (const [start, end] of spans.toSorted(([a], [b]) => a - b)) {
    if (start > done) masked += text.slice(Math.max(done, 0), start) + MASK
    done = Math.max(done, end)
  }
  return masked + text.slice(done)
}

/** A copy without secrets, or the value itself when it holds none. Counts and times stay, except in a `result`. */
export function mask<T>(value: T): T {
  return masked(value, '', false) as T
}

/** The same for a variable or a task's result, where any number may be a secret. */
export function maskData<T>(value: T): T {
  return masked(value, '', true) as T
}

function masked(value: unknown, name: string, inData: boolean): unknown {
  if (!value || typeof value === 'boolean') return value
  const isSecret = name !== '' && isSecretName(name)
  const isData = inData || isSecret || name === 'result'
  if (isScalar(value)) {
    if (isSecret) return MASK
    return typeof value === 'string' ? maskText(value) : isData && isKnownSecret(String(value)) ? MASK : value
  }
  if (Array.isArray(value)) {
    const items = isTextInLines(value, name)
      ? maskText(value.join('\n')).split('\n')
      : value.map((item) => masked(item, name, isData))
    return items.length === value.length && items.every((item, index) => Object.is(item, value[index])) ? value : items
  }
  if (!isDict(value)) return value
  let copy: Dict | undefined
  for (const key of Object.keys(value)) {
    const item = value[key]
    const safe = masked(item, key, isData)
    if (!Object.is(safe, item)) (copy ??= { ...value })[key] = safe
  }
  return copy ?? value
}

/** As in `stdout_lines`, where no line by itself may look like a secret. */
function isTextInLines(items: unknown[], name: string): boolean {
  if (!items.every((item) => typeof item === 'string')) return false
  if (items.some((line) => line.endsWith('PRIVATE KEY-----'))) return true
  return name.endsWith('_lines') && knownSpans(items.join('\n')).length > 0
}
