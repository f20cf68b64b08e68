// Builds a document's values from js-yaml's events, with Ansible's tags, merge keys and places.
import { EVENT_ID, getScalarValue, SCALAR_STYLE, type ScalarEvent } from 'js-yaml'
import { isDict, type Dict } from '#lib/data.ts'
import { NodemendError, type Place } from '#lib/errors.ts'
import { float } from './float.ts'
import { VaultValue } from './vault.ts'
import { Verbatim } from './verbatim.ts'
import { DEEPEST_NESTING, QUOTE_TEMPLATE_HINT, type EventStream } from './yaml-events.ts'
import { entryOf, recordOrigin, type Entry } from './yaml-places.ts'
import { typePlainScalar } from './yaml-scalar.ts'

const MOST_ALIASED_VALUES = 1_000_000

/** Told of a key that a mapping has twice. Unless it throws, the later value counts. */
export type OnTwice = (error: NodemendError) => void

interface Node {
  value: unknown
  place: Place
  /** Set for an unquoted, untagged scalar. */
  sourceText?: string
  /** The values and the levels in it, with aliases expanded. */
  size: number
  height: number
}

interface Reader extends EventStream {
  isJson: boolean
  onTwice: OnTwice
  next: number
  /** The last offset seen, which stands in for an empty value's. */
  offset: number
  anchors: Map<string, Node>
  aliasedValues: number
}

export function composeDocument(stream: EventStream, isJson: boolean, onTwice: OnTwice): unknown {
  if (stream.events.length === 0) return null
  const reader: Reader = { ...stream, isJson, onTwice, next: 1, offset: 0, anchors: new Map(), aliasedValues: 0 }
  const { value } = readNode(reader, false)
  reader.next += 2
  if (reader.next >= reader.events.length) return value
  const { place } = readNode(reader, false)
  throw invalid('The file holds a second YAML document.', 'Remove the `---` between them, or split the file.', place)
}

function readNode(reader: Reader, inUnsafe: boolean): Node {
  const event = reader.events[reader.next++]
  if (!event || !('anchorStart' in event)) throw new NodemendError('bug', 'The YAML events are out of order.')
  const anchor = event.anchorStart < 0 ? undefined : reader.source.slice(event.anchorStart, event.anchorEnd)
  if (event.type === EVENT_ID.ALIAS) return readAlias(reader, anchor!, event.anchorStart - 1)

  const start = event.type === EVENT_ID.SCALAR ? startOf(event) : event.start
  if (start >= 0) reader.offset = start
  const place = reader.placeAt(reader.offset)
  const tag = event.tagStart < 0 ? undefined : reader.source.slice(event.tagStart, event.tagEnd)
  const isUnsafe = inUnsafe || tag === '!unsafe'
  let node: Node
  if (event.type === EVENT_ID.SCALAR) node = readScalar(reader, event, { tag, isUnsafe, place })
  else if (tag && !['!unsafe', '!!seq', '!!map'].includes(tag)) throw unknownTag(place)
  else node = (event.type === EVENT_ID.SEQUENCE ? readSequence : readMapping)(reader, isUnsafe, place)
  if (node.height > DEEPEST_NESTING) {
    throw invalid(`Aliases nest this deeper than the limit of ${DEEPEST_NESTING} levels.`, 'Flatten it.', place)
  }
  if (anchor !== undefined) reader.anchors.set(anchor, node)
  return node
}

function startOf({ style, valueStart }: ScalarEvent): number {
  return style === SCALAR_STYLE.SINGLE_QUOTED || style === SCALAR_STYLE.DOUBLE_QUOTED ? valueStart - 1 : valueStart
}

function readAlias(reader: Reader, anchor: string, offset: number): Node {
  const place = reader.placeAt(offset)
  const node = reader.anchors.get(anchor)
  if (!node) {
    const hint = 'Define the anchor above it and outside it, or quote a value that starts with *.'
    throw invalid('This alias refers to no finished anchor.', hint, place)
  }
  reader.aliasedValues += node.size
  if (reader.aliasedValues > MOST_ALIASED_VALUES) {
    const message = `Aliases expand to more than the limit of ${MOST_ALIASED_VALUES} values.`
    throw invalid(message, 'Put the shared data in a variable.', place)
  }
  return { ...node, place }
}

function readScalar(
  { source, isJson }: Reader,
  event: ScalarEvent,
  { tag, isUnsafe, place }: { tag: string | undefined; isUnsafe: boolean; place: Place },
): Node {
  let text = getScalarValue(source, event)
  const isBlock = event.style === SCALAR_STYLE.LITERAL_BLOCK || event.style === SCALAR_STYLE.FOLDED_BLOCK
  // Ansible does not make up the newline that the end of a file lacks.
  if (isBlock && event.valueEnd === source.length && !source.endsWith('\n')) text = text.replace(/\n$/, '')
  const isPlain = event.style === SCALAR_STYLE.PLAIN && (tag === undefined || tag === '!unsafe')
  let value: unknown = text
  if (isPlain) value = isJson && /^-?[\d.]+e/i.test(text) ? Number(text) : typePlainScalar(text)
  else if (tag && tag !== '!unsafe') value = typeTagged(text, tag, place)
  // A long text counts as many values, or aliases of it could still fill the memory.
  const size = 1 + Math.floor(text.length / 100)
  if (isUnsafe && typeof value === 'string') return { value: new Verbatim(() => text), place, size, height: 0 }
  return { value, place, sourceText: isPlain ? text : undefined, size, height: 0 }
}

function typeTagged(text: string, tag: string, place: Place): unknown {
  if (tag === '!vault' || tag === '!vault-encrypted') return new VaultValue(text, place)
  if (tag === '!!str') return text
  if (tag === '!!null') return null
  if (!['!!int', '!!float', '!!bool'].includes(tag)) throw unknownTag(place)
  const value = typePlainScalar(text)
  if (tag === '!!float' && typeof value?.valueOf() === 'number') return float(Number(value))
  if (tag === '!!int' ? Number.isInteger(value) : tag === '!!bool' && typeof value === 'boolean') return value
  throw invalid(`This value is not a ${tag}.`, 'Correct the value, or remove the tag.', place)
}

function readSequence(reader: Reader, isUnsafe: boolean, place: Place): Node {
  const items = readChildren(reader, isUnsafe)
  const value = items.map((item) => item.value)
  const entries = items.map(({ place, sourceText }, index): [string, Entry] => [
    String(index),
    { place, valuePlace: place, sourceText },
  ])
  recordOrigin(value, place, new Map(entries))
  return collection(value, place, items)
}

function readMapping(reader: Reader, isUnsafe: boolean, place: Place): Node {
  const children = readChildren(reader, isUnsafe)
  const merged: [string, [unknown, Entry]][] = []
  const own = new Map<string, [unknown, Entry]>()
  for (let index = 0; index < children.length; index += 2) {
    const key = children[index]!
    const item = children[index + 1]!
    if (key.sourceText === '<<') {
      for (const source of mergeSources(item)) {
        for (const [name, value] of Object.entries(source)) merged.push([name, [value, entryOf(source, name)!]])
      }
      continue
    }
    const name = nameOf(key)
    const earlier = own.get(name)?.[1].place.line
    if (earlier)
      reader.onTwice(invalid(`The key \`${name}\` is already set on line ${earlier}.`, 'Keep one of them.', key.place))
    const { place: valuePlace, sourceText } = item
    own.set(name, [item.value, { place: key.place, valuePlace, sourceText, keyText: key.sourceText }])
  }
  const pairs = [...new Map([...merged, ...own])]
  const value = Object.fromEntries(pairs.map(([name, [item]]) => [name, item]))
  recordOrigin(value, place, new Map(pairs.map(([name, [, entry]]) => [name, entry])))
  return collection(reader.isJson ? fromJsonMarker(value, place) : value, place, children)
}

/** In the order to apply them: of several, the first wins. */
function mergeSources({ value, place }: Node): Dict[] {
  const sources: unknown[] = Array.isArray(value) ? value.toReversed() : [value]
  if (sources.every(isDict)) return sources
  throw invalid('`<<` merges only a mapping or a list of mappings.', 'Point it at the anchor of a mapping.', place)
}

function nameOf({ value, place }: Node): string {
  if (value instanceof Verbatim) return value.text
  if (typeof value?.valueOf() !== 'object') return String(value)
  throw invalid('A mapping or a list is used as a key.', QUOTE_TEMPLATE_HINT, place)
}

/** JSON has no tags, so Ansible spells `!vault` and `!unsafe` as objects there. */
function fromJsonMarker(mapping: Dict, place: Place): unknown {
  const { __ansible_vault: vault, __ansible_unsafe: unsafe } = mapping
  if (typeof vault === 'string') return new VaultValue(vault, place)
  return typeof unsafe === 'string' ? new Verbatim(() => unsafe) : mapping
}

function readChildren(reader: Reader, isUnsafe: boolean): Node[] {
  const children: Node[] = []
  while (reader.events[reader.next]?.type !== EVENT_ID.POP) children.push(readNode(reader, isUnsafe))
  reader.next++
  return children
}

function collection(value: unknown, place: Place, children: Node[]): Node {
  const size = children.reduce((sum, child) => sum + child.size, 1)
  const height = children.reduce((highest, child) => Math.max(highest, child.height), 0) + 1
  return { value, place, size, height }
}

/** The tag is not quoted, since it may be a password that starts with `!`. */
function unknownTag(place: Place): NodemendError {
  const hint =
    'Quote a value that starts with !. The tags are !vault, !unsafe, !!str, !!int, !!float, !!bool and !!null.'
  return invalid('This value has an unknown tag.', hint, place)
}

function invalid(message: string, hint: string, place: Place): NodemendError {
  return new NodemendError('invalid-yaml', message, { hint, place })
}
