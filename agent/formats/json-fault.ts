import { placeOf } from './splice.ts'

/** Why a text is no JSON object, to follow its file's name. The parser's own message would quote the text. */
export function jsonFault(text: string): string {
  if (!/[^\s\0]/.test(text)) return ' is empty'
  try {
    JSON.parse(text)
    return ' holds no JSON object'
  } catch (error) {
    const { message } = error as Error
    const at = Number(/at position (\d+)/.exec(message)?.[1] ?? NaN)
    if (/end of|EOF|Unterminated/i.test(message) || at >= text.trimEnd().length) return ' is cut short'
    return at >= 0 ? `, ${placeOf(text, at)}: it is not JSON` : ' is not JSON'
  }
}
