/** The part of a text from `start` up to `end`. */
export interface Range {
  start: number
  end: number
}

/** Text that takes the place of a range. */
export interface Splice extends Range {
  text: string
}

/** The ranges are those of the given text, and must not overlap. */
export function splice(text: string, splices: Splice[]): string {
  let result = ''
  let copied = 0
  for (const next of splices.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(copied, next.start) + next.text
    copied = next.end
  }
  return result + text.slice(copied)
}

export function newlineOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n'
}

export function lineStart(text: string, offset: number): number {
  const start = offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1
  return start === 0 && offset > 0 && text.startsWith('\uFEFF') ? 1 : start
}

/** Where the line's break begins. */
export function lineEnd(text: string, offset: number): number {
  const end = text.indexOf('\n', offset)
  if (end < 0) return text.length
  return end > offset && text[end - 1] === '\r' ? end - 1 : end
}

export function nextLine(text: string, offset: number): number {
  return text.indexOf('\n', offset) + 1 || text.length
}

export function startsLine(text: string, offset: number): boolean {
  return text.slice(lineStart(text, offset), offset).trim() === ''
}

/** "line 3, column 7" */
export function placeOf(text: string, offset: number): string {
  return `line ${text.slice(0, offset).split('\n').length}, column ${offset - lineStart(text, offset) + 1}`
}
