const LETTERS: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' }

const ESCAPE = /\\([\\'"abfnrtv]|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[0-7]{1,3})/g

/** Python's backslash escapes. An unknown one stays as it is, and so does `\1` unless `octal` is set. */
export function decodeEscapes(text: string, { octal = false } = {}): string {
  return text.replace(ESCAPE, (whole, code: string) => {
    if (/^\d/.test(code)) return octal ? String.fromCodePoint(parseInt(code, 8)) : whole
    return code.length > 1 ? String.fromCodePoint(parseInt(code.slice(1), 16)) : (LETTERS[code] ?? code)
  })
}
