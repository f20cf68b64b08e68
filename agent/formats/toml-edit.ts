// Edits TOML by splicing the text, so that comments, quoting, line ends and layout stay.
// Every edit is parsed again, and refused unless it says exactly what was meant.
import { isDeepStrictEqual } from 'node:util'
import { refuse } from '#lib/errors.ts'
import { lineEnd, lineStart, newlineOf, nextLine, splice, startsLine, type Splice } from './splice.ts'
import { findSetting, isBelow, keyText, parseToml, type Toml } from './toml.ts'

type Value = string | number | boolean | string[]

/** A new key goes last in its table, and a new table after those that are nearest to it by name. */
export function setToml(text: string, path: string[], value: Value): string {
  const toml = parseToml(text)
  const old = findSetting(toml, path)
  if (isDeepStrictEqual(old?.value, value)) return text
  const edit = old
    ? { ...old, text: sourceOf(value, text.slice(old.start, old.end)) }
    : insertion(text, toml, path, sourceOf(value, ''))
  return checked(splice(text, [edit]), toml, path, value)
}

/** Takes the items that fit `isUnwanted` out of a list. */
export function removeTomlItems(text: string, path: string[], isUnwanted: (item: unknown) => boolean): string {
  const toml = parseToml(text)
  const { value, items } = findSetting(toml, path) ?? {}
  const index = Array.isArray(value) ? value.findIndex(isUnwanted) : -1
  if (!Array.isArray(value) || index < 0) return text
  let { start, end } = items![index]!
  const comma = /^[ \t]*,[ \t]*/.exec(text.slice(end))?.[0]
  end += comma?.length ?? 0
  if (startsLine(text, start) && end === lineEnd(text, end))
    [start, end] = [lineStart(text, start), nextLine(text, end)]
  else if (!comma) start = text.slice(0, start).replace(/,[ \t]*$/, '').length
  const edited = checked(splice(text, [{ start, end, text: '' }]), toml, path, value.toSpliced(index, 1))
  return removeTomlItems(edited, path, isUnwanted)
}

function insertion(text: string, { tables }: Toml, path: string[], source: string): Splice {
  const [newline, above] = [newlineOf(text), path.slice(0, -1)]
  // The keys that a table has may reach further down with dots, and no header may name those again.
  const owner = tables.findLast(
    (table) =>
      isBelow(above, table.path) &&
      (table.path.length === above.length ||
        table.settings.some((each) => isBelow(each.path, above.slice(0, table.path.length + 1)))),
  )
  const shared = (other: string[]) => above.findLastIndex((_, index) => isBelow(other, above.slice(0, index + 1)))
  const neighbour = owner ?? tables.reduce((best, each) => (shared(each.path) >= shared(best.path) ? each : best))
  const last = neighbour.settings.at(-1)
  const indentAt = (offset: number) => /^[ \t]*/.exec(text.slice(lineStart(text, offset)))![0]
  const headerIndent = neighbour.path.length > 0 ? indentAt(neighbour.start) : ''
  const indent = last && (owner || neighbour.path.length > 0) ? indentAt(last.key) : `${headerIndent}  `
  const line = `${keyText(path.slice(owner?.path.length ?? -1))} = ${source}`
  if (owner && owner.path.length === 0 && !last) {
    const top = text.startsWith('\uFEFF') ? 1 : 0
    return { start: top, end: top, text: line + newline }
  }
  const lines = owner ? [indent + line] : [`${headerIndent}[${keyText(above)}]`, indent + line]
  const isFirst = neighbour.path.length === 0 && !last
  const at = isFirst ? text.trimEnd().length : lineEnd(text, (last ?? neighbour).end)
  const added = at === 0 ? lines.join(newline) : ['', ...lines].join(newline)
  return { start: at, end: at, text: added + (at === text.length ? newline : '') }
}

function sourceOf(value: Value, old: string): string {
  if (Array.isArray(value)) return `[${value.map((item) => sourceOf(item, old.slice(1))).join(', ')}]`
  const fitsSingleQuotes = typeof value === 'string' && /^[ -&(-~]*$/.test(value)
  return old.startsWith("'") && fitsSingleQuotes ? `'${value}'` : JSON.stringify(value)
}

function checked(edited: string, before: Toml, path: string[], value: unknown): string {
  const after = parseToml(edited)
  const contentOf = ({ settings }: Toml) =>
    new Map<string, unknown>(settings.map((each) => [keyText(each.path), each.value]))
  const entersInline = before.settings.some((each) => each.isInline && isBelow(each.path, path.slice(0, -1)))
  const isMeant = isDeepStrictEqual(contentOf(after), contentOf(before).set(keyText(path), value))
  if (after.errors.length === 0 && isMeant && (findSetting(before, path) || !entersInline)) return edited
  refuse(
    `${keyText(path)} is written in a way that cannot be edited safely`,
    'Make the change by hand. Then run again.',
  )
}
