// The edits of `blockinfile`.
import { anchorOf, indexBeside, insertLines, splitLines, terminated, type Position } from './lines.ts'

export interface BlockEdit extends Position {
  begin: string
  end: string
  /** Empty to remove the block. */
  block: string
  blankBefore?: boolean
  blankAfter?: boolean
}

/** A block that is there stays where it is. */
export function putBlock(text: string, edit: BlockEdit): string {
  const lines = splitLines(text)
  const markers = [edit.begin, edit.end].map((marker) =>
    lines.findLastIndex((line) => line.replace(/\r?\n$/, '') === marker),
  )
  const first = Math.min(...markers)
  if (first >= 0) lines.splice(first, Math.max(...markers) - first + 1)
  if (!edit.block) return lines.join('')

  const index = first >= 0 ? first : indexBeside(findAnchor(lines, edit), edit, lines)
  const added = [`${edit.begin}\n${terminated(edit.block)}${edit.end}\n`]
  if (edit.blankBefore && index > 0 && lines[index - 1] !== '\n') added.unshift('\n')
  if (edit.blankAfter && index < lines.length && lines[index] !== '\n') added.push('\n')
  insertLines(lines, index, added)
  return lines.join('')
}

/** A pattern with the flag `(?m)` may span lines, and its first match counts. */
function findAnchor(lines: string[], position: Position): number {
  const pattern = anchorOf(position)
  if (!pattern) return -1
  if (!/^\(\?[a-z]*m[a-z]*\)/.test(position.insertafter ?? position.insertbefore!)) {
    return lines.findLastIndex((line) => pattern.test(line))
  }
  const match = pattern.exec(lines.join(''))
  if (!match) return -1
  const offset = match.index + (position.insertafter === undefined ? 0 : match[0].length)
  return Math.min(match.input.slice(0, offset).split('\n').length, lines.length) - 1
}
