// Reports build lines of styled spans, and only `renderLine` turns them into text. So no host's words reach a terminal unescaped.

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, magenta: 35, cyan: 36 }

/** Control characters but tab, and the marks that reorder text. */
const UNSAFE = /[\0-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g

export type Style = keyof typeof CODES
export type Span = string | { text: string; style: Style }
export type Line = Span[]

export function styled(style: Style, text: string): Span {
  return { text, style }
}

export function dim(text: string): Span {
  return styled('dim', text)
}

export function bold(text: string): Span {
  return styled('bold', text)
}

export function renderLine(line: Line, colour: boolean, width = Infinity): string {
  let room = width
  let rendered = ''
  for (const span of line) {
    const whole = escapeControls(typeof span === 'string' ? span : span.text)
    const text = whole.length > room ? `${whole.slice(0, Math.max(0, room - 1))}…` : whole
    rendered += colour && text && typeof span !== 'string' ? `\x1b[${CODES[span.style]}m${text}\x1b[0m` : text
    room -= whole.length
    if (room < 0) break
  }
  return rendered
}

export function linesOf(text: string, style?: Style): Line[] {
  const lines = text.replace(/\r?\n$/, '').split(/\r?\n/)
  return lines.map((line) => [style ? styled(style, line) : line])
}

/** A character for private use, which stands for a space while lines are broken. */
const GLUE = '\u{E000}'

/** Breaks prose between words, so that it fits 80 columns when indented. A command in backticks stays whole, to be copied. */
export function wrap(text: string): string {
  const glued = text.replace(/`.*?`/g, (command) => command.replaceAll(' ', GLUE))
  return glued.replace(/(.{1,72}|\S+)(?: +|$)/gm, '$1\n').replaceAll(GLUE, ' ')
}

export function shortTime(time: string): string {
  return `${time.slice(0, 16).replace('T', ' ')} UTC`
}

export function indent(lines: Line[], prefix: Span = '  '): Line[] {
  return lines.map((line) => [prefix, ...line])
}

/** Lines under a title, after an empty line. Nothing if there are none. */
export function section(title: Span, lines: Line[]): Line[] {
  return lines.length > 0 ? [[], [title], ...indent(lines)] : []
}

/** Pads the cells of each column, but the last, to one width. */
export function table(rows: Span[][]): Line[] {
  const lengthOf = (span: Span) => (typeof span === 'string' ? span : span.text).length
  const widths: number[] = []
  for (const row of rows)
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, lengthOf(cell))))
  return rows.map((row) =>
    row.flatMap((cell, column) =>
      column === row.length - 1 ? [cell] : [cell, ' '.repeat(widths[column]! - lengthOf(cell) + 2)],
    ),
  )
}

function escapeControls(text: string): string {
  return text.replace(UNSAFE, (character) => {
    const code = character.charCodeAt(0).toString(16)
    return { '\n': '\\n', '\r': '\\r' }[character] ?? (code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, '0')}`)
  })
}
