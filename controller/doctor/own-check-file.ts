// Reads the files of `--checks`. docs/own-checks.md describes them.
import { resolve } from 'node:path'
import { groupBy, isDict, sha256, unique } from '#lib/data.ts'
import { formatPlace, isError, NodemendError, type Place } from '#lib/errors.ts'
import { splitShellWords } from '#lib/shell-words.ts'
import { didYouMean } from '#lib/suggest.ts'
import type { FactName } from '#protocol/health.ts'
import { loadYamlFile } from '../files/yaml.ts'
import { refuse } from '../playbook/problems.ts'
import { at, Fields, invalid, isTemplate, itemsOf, oneOrMore, wrongShape, type Field } from '../playbook/fields.ts'
import { asConditions, asLiteral, asLiteralFlag, asText, asVariableName } from '../playbook/readers.ts'
import type { Check } from './check.ts'
import { ownCheck, READ_KINDS, ROLES, type OwnCheck, type WrittenRead } from './own-check.ts'

const KEYWORDS = 'id hosts role read when that severity message evidence advice explains no_log'.split(' ')
const SEVERITIES = ['error', 'warning', 'note'] as const
/** What every host tells, whichever checks are made. */
const ALWAYS_KNOWN = ['name', 'role', 'roles', 'now', 'clockAhead']
const FACT = /(?<![\w./-])facts(?:\.(\w+)|\[\\?["'](\w+))/g
const [USUAL_SECONDS, MOST_SECONDS] = [5, 60]

export function loadOwnChecks(paths: string[], builtIn: Check[]): OwnCheck[] {
  try {
    const files = groupBy(paths, (path) => resolve(path)).map(([path]) => path!)
    const checks = files.flatMap(entriesOf).map((entry) => readCheck(entry, builtIn))
    const [first, second] = groupBy(checks, ({ id }) => id).find((same) => same.length > 1) ?? []
    if (!second) return checks
    const hint = `Rename one of them. The other is at ${formatPlace(first!.written.place)}.`
    throw invalid(`Two checks have the id \`${second.id}\``, second.written.place, hint)
  } catch (error) {
    if (!isError(error, 'invalid-playbook', 'invalid-argument')) throw error
    throw new NodemendError('invalid-checks', error.message, error.place && { hint: error.hint, place: error.place })
  }
}

function entriesOf(file: string): Field[] {
  const place = { file, line: 1, column: 1 }
  const entries = itemsOf(
    { key: 'checks', value: loadYamlFile(file, refuse), place, keyPlace: place },
    'A file of checks',
  )
  if (entries.length > 0) return entries
  throw invalid('The file holds no check', place, 'Write a list of checks, each with `id`, `that` and `message`.')
}

function readCheck(entry: Field, builtIn: Check[]): OwnCheck {
  const fields = new Fields(entry, 'A check')
  const taken = Object.fromEntries(KEYWORDS.map((key) => [key, fields.take(key)]))
  const [unknown] = fields.left
  if (unknown) {
    const hint = `${didYouMean(unknown.key, KEYWORDS)} A check takes ${KEYWORDS.join(', ')}.`
    throw invalid(`A check has no keyword \`${unknown.key}\``, unknown.keyPlace, hint)
  }
  const required = (key: string, hint: string) => taken[key] ?? lacks(key, entry.place, hint)
  const { hosts, role, read, when, severity, evidence, advice, explains, no_log: noLog } = taken
  const id = asId(required('id', 'Give it a name such as `id: chrony-running`.'), builtIn)
  const that = required('that', 'Say what must be true on a healthy host, as for `assert`.')
  const message = required('message', 'Say in a few words what is wrong when the condition is false.')
  const shown = [message, ...(evidence ? oneOrMore(evidence) : []), ...(advice ? [advice] : [])]
  shown.forEach(asText)
  const conditions = [that, ...(when ? [when] : [])]
  if (asConditions(that).length === 0) throw wrongShape(that, 'a condition')
  const check = ownCheck(
    id,
    unique([...conditions, ...shown.filter(isTemplate)].flatMap((field) => factsNamedIn(field, builtIn))),
  )
  return {
    ...check,
    explains: (explains ? oneOrMore(explains) : []).map((field) => explanation(field, asText(message))),
    written: {
      place: entry.place,
      digest: digestOf(entry.value, 8),
      hosts: hosts && { pattern: oneOrMore(hosts).map(asLiteral), place: hosts.place },
      roles: role && oneOrMore(role).map((field) => asChoice(field, ROLES)),
      reads: read ? new Fields(read).left.map(readRead) : [],
      when: when ? asConditions(when) : [],
      that: asConditions(that),
      severity: severity ? asChoice(severity, SEVERITIES) : 'warning',
      message,
      evidence: evidence && oneOrMore(evidence),
      advice,
      noLog: noLog ? asLiteralFlag(noLog) : false,
    },
  }
}

function readRead(field: Field): WrittenRead {
  const name = asVariableName({ ...field, value: field.key, place: field.keyPlace })
  if (name === 'facts') throw invalid("`facts` holds doctor's own facts", field.keyPlace, 'Choose another name.')
  const example = `Write \`${name}: { file: /etc/hosts }\`, with one of ${READ_KINDS.join(', ')}.`
  if (!isDict(field.value)) throw invalid(`\`${name}\` must say what to read`, field.place, example)
  const fields = new Fields(field)
  const timeout = fields.read('timeout', asSeconds) ?? USUAL_SECONDS
  const [source, second] = READ_KINDS.flatMap((kind) => fields.take(kind) ?? [])
  fields.refuseRest(`\`${name}\``, [...READ_KINDS, 'timeout'])
  if (!source || second) throw invalid(`\`${name}\` must read one thing`, second?.keyPlace ?? field.place, example)
  const kind = source.key as WrittenRead['kind']
  const text = asText(source).trim()
  if (text === '') throw invalid(`\`${kind}\` is empty`, source.place, example)
  if (kind === 'file' && !/^(?:\/|\{[{%])/.test(text))
    throw invalid(`\`${text}\` is not an absolute path`, source.place, 'Start it with a slash.')
  if (kind === 'command' && !isTemplate(source) && at(source.place, () => splitShellWords(text)).some(isShellSyntax))
    throw invalid('`command` runs without a shell', source.place, 'Use `shell` for pipes and redirections.')
  return { name, kind, source, timeout, digest: digestOf([kind, source.value], 4) }
}

function isShellSyntax(word: string): boolean {
  return /^(?:\|\|?|&&|\d?>.*\/.*|\d?>>?(?:&\d)?|<)$/.test(word)
}

function asId(field: Field, builtIn: Check[]): string {
  const id = asLiteral(field)
  if (!/^[a-z][\w.-]{0,62}$/i.test(id))
    throw invalid(`\`${id}\` cannot be an id`, field.place, 'Use up to 63 letters, digits and dashes, a letter first.')
  if (builtIn.some((check) => check.id === id.toLowerCase()))
    throw invalid(`doctor has a check named \`${id}\` already`, field.place, `Choose another, such as \`our-${id}\`.`)
  return id
}

function asChoice<const T extends string>(field: Field, choices: readonly T[]): T {
  const word = asLiteral(field)
  const choice = choices.find((each) => each === word.toLowerCase())
  if (choice) return choice
  throw invalid(`\`${field.key}\` cannot be \`${word}\``, field.place, `Use one of ${choices.join(', ')}.`)
}

function asSeconds(field: Field): number {
  const seconds = Number(asLiteral(field))
  if (seconds > 0 && seconds <= MOST_SECONDS) return seconds
  throw wrongShape(field, `a number of seconds up to ${MOST_SECONDS}`)
}

function explanation(field: Field, cause: string): Check['explains'][number] {
  const sample = asLiteral(field).replace(/\s+/g, ' ').trim()
  if (sample === '') throw wrongShape(field, 'a part of an error message')
  return { sample, cause, pattern: new RegExp(sample.replace(/[^\w ]/g, '\\$&'), 'i') }
}

/** The hosts are asked only for the facts that some check needs. */
function factsNamedIn({ value, place }: Field, builtIn: Check[]): FactName[] {
  const known = builtIn.flatMap(({ needs, uses = [] }) => [...needs, ...uses])
  return [...JSON.stringify(value).matchAll(FACT)].flatMap(([, dotted, name = dotted!]) => {
    const fact = known.find((each) => each === name)
    if (fact || ALWAYS_KNOWN.includes(name)) return fact ?? []
    throw invalid(`doctor has no fact \`${name}\``, place, didYouMean(name, [...known, ...ALWAYS_KNOWN]))
  })
}

/** Tells whether a bundle was made with the same words. It is too short to give away a password among them. */
function digestOf(value: unknown, digits: number): string {
  return sha256(JSON.stringify(value)).slice(0, digits)
}

function lacks(key: string, place: Place, hint: string): never {
  throw invalid(`The check has no \`${key}\``, place, hint)
}
