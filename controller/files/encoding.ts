import { isUtf8 } from 'node:buffer'
import { NodemendError } from '#lib/errors.ts'

/** UTF-8 or UTF-16, without the byte order mark. Line endings stay as they are. */
export function decodeText(bytes: Buffer, file: string, isComment?: (line: string) => boolean): string {
  const encoding = utf16Of(bytes)
  if (encoding && bytes.length % 2 !== 0) throw notText(file, 'is cut off in the middle of a UTF-16 character')
  const text = encoding ? new TextDecoder(encoding).decode(bytes) : decodeUtf8(bytes, file, isComment)
  if (text.includes('\0')) throw notText(file, 'is not text: it holds a zero byte')
  return text.replace(/^\uFEFF/, '')
}

function utf16Of([first, second, third, fourth]: Buffer): string | undefined {
  if ((first === 0xff && second === 0xfe) || (first && second === 0 && third && fourth === 0)) return 'utf-16le'
  if ((first === 0xfe && second === 0xff) || (first === 0 && second && third === 0 && fourth)) return 'utf-16be'
  return undefined
}

function decodeUtf8(bytes: Buffer, file: string, isComment?: (line: string) => boolean): string {
  if (isUtf8(bytes)) return bytes.toString()
  const lines = bytes.toString('latin1').split('\n')
  const line = lines.findIndex((text) => !isComment?.(text) && !isUtf8(Buffer.from(text, 'latin1'))) + 1
  if (line === 0) return bytes.toString()
  throw notText(file, 'is neither UTF-8 nor UTF-16', line)
}

function notText(file: string, problem: string, line?: number): NodemendError {
  return new NodemendError('unreadable-file', `${file} ${problem}.`, {
    hint: 'Check that it is the right file, and save it as UTF-8.',
    place: { file, line },
  })
}
