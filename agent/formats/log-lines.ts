// Which lines of a log say why its program ended. It reads klog, logrus, zap's JSON, capnslog, CoreDNS and nginx.
import { isDict, orUndefined } from '#lib/data.ts'

interface Line {
  text: string
  level?: 'fatal' | 'error' | 'info'
}

const LONGEST = 400
/** Go wraps an error from the front, so its root is at the end. */
const HEAD = 140
const [MOST_FATAL, MOST_BEFORE, MOST_ERRORS] = [3, 2, 30]

/** Each captures a level, and then the text. */
const FORMATS = [
  /^([IWEF])\d{4} [\d:.]+ +\d+ \S+\] (.*)/,
  /^time="[^"]*" level=(\w+) (.*)/,
  /^[\d-]{10} [\d:.]+ ([DINWEC]) \| (.*)/,
  /^(?:[\d/-]{10} [\d:.]+ )?\[(\w+)\](?:\[\d+\])? *(.*)/,
]
const FATAL_LEVEL = /^(?:f|c|fatal|d?panic|emerg|alert)$/i
const ERROR_LEVEL = /^(?:e|w|error|warn|warning|crit)$/i
/** What ends a program, whatever level it is logged at. */
const LAST_WORDS =
  /^(?:panic: |fatal error: |\[signal |Error: |error: |containerd: |flag provided but not|invalid (?:boolean )?value )|"command failed"|"(?:Failed to (?:run|start|load|parse|validate)|Error running)|leaderelection lost/
const STACK_FRAME =
  /^(?:goroutine \d+ .*\[|created by |runtime stack:|\s+\S+\.(?:go|s):\d+|[\w./*()[\]{}%-]+\(.*\)$|\w+ +0x\w+$)/
const USAGE = /^Usage(?: of \S+)?:/

/** The few lines that say why it ended, in their order. */
export function decisiveLines(log: string[]): string[] {
  const lines = distinct(parse(log))
  const fatal = lines.filter(({ level }) => level === 'fatal').slice(-MOST_FATAL)
  const before = lines.slice(0, fatal[0] ? lines.indexOf(fatal[0]) : undefined)
  const errors = before.filter(({ level }) => level === 'error').slice(-MOST_BEFORE)
  const end = fatal.length > 0 ? fatal : lines.slice(-MOST_FATAL)
  return lines.filter((line) => errors.includes(line) || end.includes(line)).map(({ text }) => shortened(text))
}

/** Its latest warnings and errors, each kind once. */
export function errorLines(log: string[]): string[] {
  const errors = distinct(parse(log)).filter(({ level }) => level === 'fatal' || level === 'error')
  return errors.slice(-MOST_ERRORS).map(({ text }) => shortened(text))
}

export function shortened(text: string): string {
  return text.length <= LONGEST ? text : `${text.slice(0, HEAD)} … ${text.slice(HEAD - LONGEST)}`
}

/** Without stack traces, and without the list of flags that follows a bad one. */
function parse(log: string[]): Line[] {
  const lines: Line[] = []
  let isUsage = false
  for (const raw of log.map((each) => each.trimEnd())) {
    const line = levelled(raw)
    isUsage = !line.level && (isUsage || USAGE.test(raw))
    if (isUsage || raw === '' || (!line.level && STACK_FRAME.test(raw))) continue
    // klog indents the further lines of a value.
    if (!line.level && /^\s/.test(raw) && lines.at(-1)?.level) lines.at(-1)!.text += ` ${raw.trim()}`
    else lines.push(line)
  }
  return lines
}

function levelled(raw: string): Line {
  const [, word, text = raw] = fromJson(raw) ?? FORMATS.map((format) => format.exec(raw)).find(Boolean) ?? []
  const plain = text.replace(/\\+"/g, '"')
  if (LAST_WORDS.test(plain) || FATAL_LEVEL.test(word ?? '')) return { text: plain, level: 'fatal' }
  return { text: plain, level: word === undefined ? undefined : ERROR_LEVEL.test(word) ? 'error' : 'info' }
}

/** Kubernetes' own JSON has no level, but an `err` on its errors. */
function fromJson(raw: string): string[] | undefined {
  const entry = raw.startsWith('{') ? orUndefined(() => JSON.parse(raw) as unknown) : undefined
  if (!isDict(entry) || typeof entry.msg !== 'string') return undefined
  const { msg, err, error = err, level = error ? 'error' : 'info' } = entry
  return [raw, String(level), [msg, error].filter(Boolean).join(': ')]
}

/** Of lines that differ only in their numbers, the last. */
function distinct(lines: Line[]): Line[] {
  const kinds = lines.map(({ text }) => text.replace(/\d+/g, ''))
  const last = new Map(kinds.map((kind, index) => [kind, index]))
  return lines.filter((_, index) => last.get(kinds[index]!) === index)
}
