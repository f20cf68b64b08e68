import type { Planner } from '#agent/api/plan.ts'
import { splice } from '#agent/formats/splice.ts'
import { decodeText, encodeText } from '#agent/formats/text.ts'
import { decodeAs, encodeAs } from '#lib/encodings.ts'
import { failure } from '#lib/errors.ts'
import { compilePythonRegex, expandPythonReplacement } from '#lib/python-regex.ts'
import { openForEdit, saveEdit } from '../edit-file.ts'
import type * as specs from './spec.ts'

export const replace: Planner<typeof specs.replace> = async (args, host) => {
  const pattern = compilePythonRegex(args.regexp, { multiline: true, global: true })
  const file = openForEdit(host, args.path, { mayBeMissing: false })
  const { decode, encode } = codecOf(args.encoding)
  const before = decode(file.text!)
  if (before.includes('\uFFFD') && encode(before) !== file.text)
    throw failure(`${file.path} is not text in ${args.encoding}.`, 'Check `encoding`.')
  const range = findRange(before, args)
  if (!range) return { result: { rc: 0, msg: '`after` and `before` match no part of the file' } }

  const [start, end] = range
  const splices = [...before.slice(start, end).matchAll(pattern)].map((match) => ({
    start: start + match.index,
    end: start + match.index + match[0].length,
    text: expandPythonReplacement(args.replace, match),
  }))
  const after = splice(before, splices)
  const edited = { text: after === before ? file.text! : encode(after), action: `${splices.length} replacements made` }
  const { changes, msg, backupFile } = await saveEdit(host, file, edited, args)
  return { changes, result: { rc: 0, msg, backup_file: backupFile } }
}

/** Between the text of an edit, which carries any bytes, and the characters that those stand for. */
function codecOf(encoding = 'utf-8'): Record<'decode' | 'encode', (text: string) => string> {
  if (/^utf-?8$/i.test(encoding)) return { decode: String, encode: String }
  return {
    decode: (text) => decodeAs(encoding, encodeText(text)),
    encode: (text) => decodeText(encodeAs(encoding, text)),
  }
}

/** With both, the shortest stretch between them; with `before` alone, all up to its last match. */
function findRange(text: string, { after = '', before = '' }: { after?: string; before?: string }) {
  const stretch = `${after ? '' : '\\A'}(?P<stretch>.*${after && before ? '?' : ''})`
  const { source, flags } = compilePythonRegex(after + stretch + before, { dotAll: true })
  return new RegExp(source, `${flags}d`).exec(text)?.indices?.groups?.stretch
}
