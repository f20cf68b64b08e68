// Edits YAML and JSON by splicing the text, so that comments, quoting, line ends and layout stay.
// Every edit is parsed again, and refused unless it says exactly what was meant.
import { isDeepStrictEqual } from 'node:util'
import { loadAll } from 'js-yaml'
import { NodemendError } from '#lib/errors.ts'
import { lineEnd, lineStart, newlineOf, nextLine, splice, startsLine, type Splice } from './splice.ts'
import { isCollection, nodeAt, parseYamlTrees, scalarsBelow, skipBlanks } from './yaml-tree.ts'
import type { Collection, Entry, YamlNode, YamlPath } from './yaml-tree.ts'
import { blockLines, restyled, type YamlValue } from './yaml-write.ts'

export type { YamlPath }

/** The values of all documents, each as text. Keys are not among them, and aliases are not followed. */
export function scalarsOf(text: string): { path: YamlPath; value: string }[] {
  return parseYamlTrees(text)
    .flatMap((root) => scalarsBelow(root))
    .map(({ path, node }) => ({ path, value: node.value }))
}

/** `replace` sees what `scalarsOf` lists, and answers undefined to leave a value alone. */
export function replaceScalars(text: string, replace: (path: YamlPath, value: string) => string | undefined): string {
  const roots = parseYamlTrees(text)
  const splices: Splice[] = []
  for (const root of roots) {
    for (const { path, node } of scalarsBelow(root)) {
      const value = replace(path, node.value) ?? node.value
      if (value === node.value) continue
      const parent = nodeAt(root, path.slice(0, -1))
      const source = restyled(text, node, value, isCollection(parent) && parent.flow)
      splices.push({ start: node.start, end: node.end, text: node.start === node.end ? ` ${source}` : source })
      node.value = value
    }
  }
  return splices.length > 0 ? checked(splice(text, splices), roots, []) : text
}

/** Removes a list item or a key of the first document, if it is there. Comments on lines of their own stay. */
export function removeAt(text: string, path: YamlPath): string {
  const roots = parseYamlTrees(text)
  const parent = nodeAt(roots[0], path.slice(0, -1))
  const index = isCollection(parent) ? parent.entries.findIndex((entry) => entry.key === path.at(-1)) : -1
  if (!isCollection(parent) || index < 0) return text
  const splices = parent.flow ? flowRemoval(text, parent, index) : blockRemoval(text, parent, index)
  parent.entries.splice(index, 1)
  return checked(splice(text, splices), roots, path)
}

/** Adds to the end of a list of the first document. A missing list is made. */
export function appendItem(text: string, path: YamlPath, value: YamlValue): string {
  const roots = parseYamlTrees(text)
  const list = nodeAt(roots[0], path)
  if (!list || isNull(list)) return setKey(text, path, [value])
  if (list.kind !== 'list') throw cannotEdit(path)
  return withEntries(text, roots, list, [value], path)
}

/** Sets a key of the first document. Missing mappings on the way are made. */
export function setKey(text: string, path: YamlPath, value: YamlValue): string {
  const roots = parseYamlTrees(text)
  const [above, key] = [path.slice(0, -1), path.at(-1)]
  const [map, old] = [nodeAt(roots[0], above), nodeAt(roots[0], path)]
  if (typeof key !== 'string') throw cannotEdit(path)
  if (!map || isNull(map)) return setKey(text, above, { [key]: value })
  if (map.kind !== 'map') throw cannotEdit(path)
  // `{}` is how a block says that it is empty, and no choice of style.
  if (map.entries.length === 0 && typeof above.at(-1) === 'string') return setKey(text, above, { [key]: value })
  if (!old) return withEntries(text, roots, map, { [key]: value }, path)
  if (old.kind === 'scalar' && typeof value === 'string' && !isNull(old)) {
    return replaceScalars(text, (at) => (isDeepStrictEqual(at, path) ? value : undefined))
  }
  const entry = map.entries.find((each) => each.key === key)!
  const source = entrySource(text, map, { [key]: value })
  entry.value = treeOf(value)
  return checked(splice(text, [{ start: entry.start, end: entry.end, text: source }]), roots, path)
}

function withEntries(text: string, roots: YamlNode[], parent: Collection, added: YamlValue, path: YamlPath): string {
  const last = parent.entries.at(-1)
  let [at, separator] = [parent.start + 1, '']
  if (last && !parent.flow) [at, separator] = [lineEnd(text, last.end), lineBreakTo(text, last.start)]
  else if (last) [at, separator] = [last.end, `,${startsLine(text, last.start) ? lineBreakTo(text, last.start) : ' '}`]
  const edited = splice(text, [{ start: at, end: at, text: separator + entrySource(text, parent, added) }])
  parent.entries.push(...(treeOf(added) as Collection).entries)
  return checked(edited, roots, path)
}

/** In flow style it is JSON, which keeps a JSON file valid. */
function entrySource(text: string, parent: Collection, entries: YamlValue): string {
  if (parent.flow) return JSON.stringify(entries, null, 1).replace(/\n */g, ' ').slice(1, -1).trim()
  return blockLines(entries).join(lineBreakTo(text, parent.entries[0]!.start))
}

/** A line break, and the indentation that leads to the column of `offset`. */
function lineBreakTo(text: string, offset: number): string {
  return newlineOf(text) + text.slice(lineStart(text, offset), offset).replace(/\S/g, ' ')
}

function blockRemoval(text: string, parent: Collection, index: number): Splice[] {
  const entry = parent.entries[index]!
  const next = parent.entries[index + 1]
  const end = nextLine(text, entry.end)
  const comments = commentLines(text, entry)
  if (parent.entries.length === 1) {
    const empty = (parent.kind === 'list' ? '[]' : '{}') + newlineOf(text) + comments
    const before = text.slice(0, entry.start).trimEnd()
    const afterKey = /^[^#]*:$/.test(before.slice(lineStart(before, before.length)))
    return [
      afterKey ? { start: before.length, end, text: ` ${empty}` } : { start: entry.start, end, text: `  ${empty}` },
    ]
  }
  if (!next || startsLine(text, entry.start)) return [{ start: lineStart(text, entry.start), end, text: comments }]
  // It shares its line with a dash, which the next entry takes over.
  return [{ start: entry.start, end: next.start, text: (comments + text.slice(end, next.start)).trimStart() }]
}

function commentLines(text: string, entry: Entry): string {
  const scalars = scalarsBelow(entry.value)
  let comments = ''
  for (let at = nextLine(text, entry.start); at < entry.end; at = nextLine(text, at)) {
    const line = text.slice(at, nextLine(text, at))
    if (/^\s*#/.test(line) && !scalars.some(({ node }) => node.start < at && at < node.end)) comments += line
  }
  return comments
}

function flowRemoval(text: string, parent: Collection, index: number): Splice[] {
  const entry = parent.entries[index]!
  const previous = parent.entries[index - 1]
  const after = skipBlanks(text, entry.end)
  const hasComma = text[after] === ','
  let [start, end] = [entry.start, hasComma ? after + 1 : entry.end]
  if (startsLine(text, start) && text.slice(end, lineEnd(text, end)).trim() === '') {
    start = lineStart(text, start)
    end = nextLine(text, end)
  } else if (hasComma) end += /^ */.exec(text.slice(end))![0].length
  else if (previous) start = text.slice(0, start).replace(/ +$/, '').length
  if (hasComma || !previous) return [{ start, end, text: '' }]
  const comma = skipBlanks(text, previous.end)
  return [
    { start: comma, end: comma + 1, text: '' },
    { start, end, text: '' },
  ]
}

function isNull(node: YamlNode): boolean {
  return node.kind === 'scalar' && node.end - node.start === node.value.length && /^(?:|~|null)$/.test(node.value)
}

function treeOf(value: YamlValue): YamlNode {
  return parseYamlTrees(JSON.stringify(value))[0]!
}

function checked(edited: string, meant: YamlNode[], path: YamlPath): string {
  try {
    // Only loading notices an alias whose anchor was removed.
    loadAll(edited, { json: true })
    if (isDeepStrictEqual(parseYamlTrees(edited).map(contentOf), meant.map(contentOf))) return edited
  } catch {
    // Refused below, in words that do not quote the text.
  }
  throw cannotEdit(path)
}

function contentOf(node: YamlNode): unknown {
  if (!isCollection(node)) return node.kind === 'scalar' ? node.value : null
  return [node.kind, node.entries.map(({ key, value }) => [node.kind === 'map' && key, contentOf(value)])]
}

function cannotEdit(path: YamlPath): NodemendError {
  const what = path.length > 0 ? `\`${path.join('.')}\`` : 'this YAML'
  return new NodemendError('refused', `${what} is written in a way that cannot be edited safely`, {
    hint: 'Write it without anchors, aliases and tags, or make the change by hand. Then run again.',
  })
}
