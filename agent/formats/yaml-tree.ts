import { COLLECTION_STYLE, EVENT_ID, getScalarValue, parseEvents, SCALAR_STYLE, YAMLException } from 'js-yaml'
import type { Event, ScalarEvent } from 'js-yaml'
import { failure } from '#lib/errors.ts'
import type { Range } from './splice.ts'

/** Keys and list indexes, from the top of a document. */
export type YamlPath = (string | number)[]

export type YamlNode = Scalar | Collection | Alias

/** Its range includes the quotes, or the header of a block. An absent value is an empty range. */
export interface Scalar extends Range {
  kind: 'scalar'
  value: string
  event: ScalarEvent
}

export interface Collection extends Range {
  kind: 'list' | 'map'
  flow: boolean
  entries: Entry[]
}

interface Alias extends Range {
  kind: 'alias'
}

/** From its key or dash to the end of its value. */
export interface Entry extends Range {
  key: string | number
  value: YamlNode
}

interface Reader {
  text: string
  events: Event[]
  next: number
  /** The end of what has been read. */
  at: number
}

/** One tree a document, with the place of every node in the text. */
export function parseYamlTrees(text: string): YamlNode[] {
  const reader: Reader = { text, events: eventsOf(text), next: 0, at: 0 }
  const documents: YamlNode[] = []
  while (reader.next < reader.events.length) {
    reader.next++
    documents.push(readNode(reader))
    reader.next++
  }
  return documents
}

/** The offset of the next character that is neither white space nor part of a comment. */
export function skipBlanks(text: string, offset: number): number {
  const blanks = /(?:\s+|#.*)*/y
  blanks.lastIndex = offset
  blanks.test(text)
  return blanks.lastIndex
}

export function isCollection(node: YamlNode | undefined): node is Collection {
  return node?.kind === 'list' || node?.kind === 'map'
}

export function nodeAt(root: YamlNode | undefined, path: YamlPath): YamlNode | undefined {
  return path.reduce<YamlNode | undefined>(
    (node, key) => (isCollection(node) ? node.entries.find((entry) => entry.key === key)?.value : undefined),
    root,
  )
}

export function scalarsBelow(node: YamlNode, path: YamlPath = []): { path: YamlPath; node: Scalar }[] {
  if (node.kind === 'scalar') return [{ path, node }]
  return isCollection(node) ? node.entries.flatMap(({ key, value }) => scalarsBelow(value, [...path, key])) : []
}

function eventsOf(text: string): Event[] {
  try {
    return parseEvents(text, {})
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error
    // The exception's own message quotes the text, which may hold a key.
    const line = error.mark ? ` on line ${error.mark.line + 1}` : ''
    throw failure(`not well-formed YAML${line}: ${error.reason}`, 'Correct it by hand, then run again.')
  }
}

function readNode(reader: Reader): YamlNode {
  const event = reader.events[reader.next++]!
  if (event.type === EVENT_ID.ALIAS) {
    reader.at = event.anchorEnd
    return { kind: 'alias', start: event.anchorStart - 1, end: event.anchorEnd }
  }
  if (event.type === EVENT_ID.DOCUMENT || event.type === EVENT_ID.POP) throw new Error('YAML events are out of order')
  reader.at = Math.max(reader.at, event.anchorEnd, event.tagEnd)
  if (event.type === EVENT_ID.SCALAR) return readScalar(reader, event)
  const kind = event.type === EVENT_ID.SEQUENCE ? 'list' : 'map'
  return readCollection(reader, kind, event.start, event.style === COLLECTION_STYLE.FLOW)
}

function readScalar(reader: Reader, event: ScalarEvent): Scalar {
  const { text } = reader
  let [start, end] = [event.valueStart, event.valueEnd]
  if (start < 0) start = end = reader.at
  else if (event.style === SCALAR_STYLE.SINGLE_QUOTED || event.style === SCALAR_STYLE.DOUBLE_QUOTED) {
    start--
    end++
  } else if (event.style !== SCALAR_STYLE.PLAIN) {
    start = skipBlanks(text, reader.at)
    end = start + text.slice(start, end).replace(/(?:\r?\n *)+$/, '').length
  }
  reader.at = end
  return { kind: 'scalar', start, end, event, value: getScalarValue(text, event) }
}

function readCollection(reader: Reader, kind: Collection['kind'], start: number, flow: boolean): Collection {
  // `[a: b]` holds a mapping without braces.
  const bracketed = flow && reader.text[start] === (kind === 'list' ? '[' : '{')
  const entries: Entry[] = []
  reader.at = bracketed ? start + 1 : start
  while (reader.events[reader.next]!.type !== EVENT_ID.POP) {
    if (flow) pass(reader, ',')
    const entryStart = skipBlanks(reader.text, reader.at)
    if (kind === 'list' && !flow) pass(reader, '-')
    const key = kind === 'list' ? entries.length : readKey(reader)
    const value = readNode(reader)
    entries.push({ key, value, start: entryStart, end: reader.at })
  }
  reader.next++
  if (bracketed) {
    pass(reader, ',')
    pass(reader, kind === 'list' ? ']' : '}')
  }
  return { kind, flow, entries, start, end: reader.at }
}

function readKey(reader: Reader): string {
  const key = readNode(reader)
  pass(reader, ':')
  return key.kind === 'scalar' ? key.value : reader.text.slice(key.start, key.end)
}

function pass(reader: Reader, mark: string): void {
  const next = skipBlanks(reader.text, reader.at)
  if (reader.text[next] === mark) reader.at = next + 1
}
