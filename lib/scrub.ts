// Hides secrets in text of any kind, such as a log. It leaves the prose around them, which is what people read.
import { isDict, mapValues } from './data.ts'
import { shapedSpans, type Span } from './secret-shapes.ts'

export const HIDDEN = '(hidden)'

const PASSWORD = /pass(?:word|wd|phrase)s?|(?<![a-z])(?<!proxy_)(?:pass|pwd?)/.source
const OTHER_SECRET =
  /secret|token|credentials?|auth(?:orization)?|cookie|signature|(?<=[?&])sig|key-?data|(?:api|access|account|secret|private|certificate|encryption|auth|client|license)[_-]?key/
    .source
const SECRET_NAME = new RegExp(`(?:${PASSWORD}|${OTHER_SECRET})$`, 'i')
/** The quotes may be escaped, as in JSON within a log's message. */
const VALUE =
  /(?<quote>\\{0,7}["'])(?<quoted>.*?)(?:(?<!\\)\k<quote>|$)|(?<bare>(?!\{\\*["'])(?:(?:bearer|basic) +)?(?:(?!",\\*")\S)+)/
    .source
const SIGN = /\\{0,7}["']?[ \t]{0,40}[=:][ \t]{0,40}\[?/.source
/** In "cannot get token: connection refused", what follows the colon is no token. */
const PROSE = /\\{0,7}["']?: (?!bearer|basic)[a-z]{1,14}[ :,]|(?<=\/token)\\{0,7}["']?: /.source
const NAMED = [
  `(?:${PASSWORD})${SIGN}`,
  `(?:${OTHER_SECRET})(?!${PROSE})${SIGN}`,
  `certificate key:\\s+`,
  `--[\\w-]{0,60}?(?:${PASSWORD}|${OTHER_SECRET})(?:["'], ?| +)(?!-)`,
  `(?:auth_pass|stats auth|insecure-password) +`,
  `(?:--user|\\s-u)[ =](?=\\S{1,80}:)`,
  `\\b(?:bearer|basic|token|password) +(?=["']?[\\w.~+/=-]{0,80}\\d)(?=\\S{8})`,
].map((name) => new RegExp(`${name}(?:${VALUE})`, 'dgim'))
const HARMLESS =
  /^(?:(?:true|false|yes|no|null|nil|<nil>|none|unauthorized|forbidden|\/[a-z]{3,10}\/[\w./-]*|\*+|\(hidden\))[,;:.)}\]"'\\]*|[{}[\]|>,"'\\-]*)$/i

/** What each captures is hidden. */
const STRETCHES = [
  /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----([^]*?)(?:-----END |$)/dg,
  // Where a key has lost its start, only its last line is too short to look random.
  /([\w+/=]{1,64})(?:\r?\n.{0,100}|\\n)-----END [A-Z ]*PRIVATE KEY/dg,
  // PEM in base64, a JSON token, and the tokens of well-known services.
  /(?<![\w-])((?:LS0tLS1CRUdJT|eyJ(?=[\w-]{16}))[\w+/=.-]+)/dg,
  /\b((?:A[KS]IA(?=[A-Z\d]{16})|gh[opsu]_|github_pat_|glpat-|xox[abp]-|hv[sb]\.|dckr_pat_|AGE-SECRET-KEY-)[\w-]{12,})/dg,
  // kubelet and the runtime quote the commands and the variables of anybody's pod.
  /&Container\{.{0,600}?Command:(.*?)(?: start failed in pod|$)/dgm,
  /EnvVar\{Name:[^,]{0,200},Value:(.*?)(?:,ValueFrom:|$)/dgm,
  /\b(?:cmd=|execCommand=|with command |command \\?")\[(.*)/dg,
  // containerd prints its settings as it starts.
  /\b(?:(?:Auths|Headers):map\[|Auth:&?\{)([^\]}].*)/dg,
  /\\"headers?\\":\{([^}].*)/dgi,
]
const BASE64 = /[A-Za-z\d+/]{32,}={0,2}/g
const PEM_LINE = 64
/** The hash of a public key, by which doctor compares them. */
const KEY_ID = /^[\w-]{43}$/

export function scrub(text: string): string {
  const stretches = STRETCHES.flatMap((pattern) => [...text.matchAll(pattern)].map(({ indices }) => indices![1]!))
  const random = [...text.matchAll(BASE64)].filter(([word]) => looksRandom(word))
  const spans = [...shapedSpans(text), ...namedSpans(text), ...stretches]
  return hide(text, [...spans, ...random.map(({ 0: word, index }): Span => [index, index + word.length])])
}

/** Those that a name or a shape gives away, so that they can be hidden where they stand alone too. */
export function secretsIn(text: string): string[] {
  return [...shapedSpans(text), ...namedSpans(text)].map(([start, end]) => text.slice(start, end))
}

/** Every text in JSON data. One under a secret's name is hidden whole. */
export function scrubData<T>(data: T, clean = scrub): T {
  const visit = (value: unknown, name: string): unknown => {
    if (typeof value === 'string' && SECRET_NAME.test(name) && !HARMLESS.test(value)) return HIDDEN
    if (typeof value === 'string') return KEY_ID.test(value) ? value : clean(value)
    if (Array.isArray(value)) return value.map((item, at) => visit(item, flagBefore(value, at)))
    return isDict(value) ? mapValues(value, visit) : value
  }
  return visit(data, '') as T
}

/** Changes the files that facts quote: a text under its path, and a `text` at or below something that has a `path`. */
export function mapQuotedFiles<T>(facts: T, change: (path: string, text: string) => string): T {
  const visit = (value: unknown, name: string, path?: string): unknown => {
    const of = name.startsWith('/') ? name : name === 'text' ? path : undefined
    if (typeof value === 'string') return of === undefined ? value : change(of, value)
    if (Array.isArray(value)) return value.map((item) => visit(item, '', path))
    if (!isDict(value)) return value
    return mapValues(value, (item, key) => visit(item, key, typeof value.path === 'string' ? value.path : path))
  }
  return visit(facts, '') as T
}

/** In a command line, a word may be the value of the one before. */
function flagBefore(words: unknown[], at: number): string {
  const [before, word] = [words[at - 1], words[at]]
  return typeof before === 'string' && /^--[\w-]+$/.test(before) && !String(word).startsWith('-') ? before : ''
}

function namedSpans(text: string): Span[] {
  return NAMED.flatMap((pattern) => [...text.matchAll(pattern)])
    .map(({ indices }) => indices!.groups!.quoted ?? indices!.groups!.bare!)
    .filter(([start, end]) => !HARMLESS.test(text.slice(start, end)))
}

/** Unlike a key, a path or a name has few capitals, and a hash has none. */
function looksRandom(word: string): boolean {
  const share = (letters: RegExp) => word.replace(letters, '').length / word.length
  const least = Math.min(share(/[^A-Z]/g), share(/[^a-z]/g))
  return word.length === PEM_LINE ? least > 0.05 : /[\d+=]/.test(word) && least >= 0.2
}

function hide(text: string, spans: Span[]): string {
  let [shown, done] = ['', -1]
  for (const [start, end] of spans.toSorted(([a], [b]) => a - b)) {
    if (/^\*+$/.test(text.slice(start, end))) continue
    if (start > done) shown += text.slice(Math.max(done, 0), start) + HIDDEN
    done = Math.max(done, end)
  }
  return shown + text.slice(Math.max(done, 0))
}
