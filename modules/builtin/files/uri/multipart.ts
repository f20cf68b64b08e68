// Writes a body of the type multipart/form-data.
import { basename, extname } from 'node:path'
import { isDict, sha256 } from '#lib/data.ts'
import { badArguments } from '#lib/errors.ts'

interface Part {
  name: string
  /** Without it, the part has that of the file. */
  content?: string
  filename?: string
  type: string
  isBase64?: boolean
}

const TYPES: Record<string, string> = {
  '.txt': 'text/plain',
  '.csv': 'text/csv',
  '.html': 'text/html',
  '.json': 'application/json',
  '.pdf': 'application/pdf',
  '.zip': 'application/zip',
  '.tar': 'application/x-tar',
  '.tgz': 'application/x-tar',
}

export function partsOf(body: unknown): Part[] {
  const hint = 'Give each field as text, or as a mapping with `filename` or `content`.'
  if (!isDict(body)) throw badArguments('The `body` of a form is not a mapping.', hint)
  return Object.keys(body)
    .sort()
    .map((name) => {
      const field = body[name]
      if (typeof field === 'string') return { name, content: field, type: 'text/plain' }
      const textOf = (key: string) => (isDict(field) && field[key] ? String(field[key]) : undefined)
      const [content, filename, encoding = 'base64'] = ['content', 'filename', 'multipart_encoding'].map(textOf)
      const type = textOf('mime_type') ?? TYPES[extname(filename ?? '')] ?? 'application/octet-stream'
      if (!(content ?? filename) || !['base64', '7or8bit'].includes(encoding) || /[\r\n]/.test(type))
        throw badArguments(`The field ${name} of \`body\` cannot be sent.`, hint)
      return { name, content, filename, type, isBase64: !content && encoding === 'base64' }
    })
}

export async function encodeForm(body: unknown, load: (file: string) => Buffer | Promise<Buffer>) {
  const quoted = (text: string) => `"${text.replace(/["\r\n\\]/g, encodeURIComponent)}"`
  const encoded: Buffer[] = []
  for (const { name, content, filename, type, isBase64 } of partsOf(body)) {
    const bytes = content === undefined ? await load(filename!) : Buffer.from(content)
    const file = filename ? `; filename=${quoted(basename(filename))}` : ''
    const headers = [`Content-Type: ${type}`, `Content-Disposition: form-data; name=${quoted(name)}${file}`]
    if (isBase64) headers.unshift('Content-Transfer-Encoding: base64')
    const payload = isBase64 ? Buffer.from(bytes.toString('base64').replace(/.{1,76}/g, '$&\r\n')) : bytes
    encoded.push(Buffer.concat([Buffer.from(`${headers.join('\r\n')}\r\n\r\n`), payload]))
  }
  // No content holds its own hash.
  const boundary = sha256(Buffer.concat(encoded))
  const pieces = encoded.flatMap((part) => [Buffer.from(`--${boundary}\r\n`), part, Buffer.from('\r\n')])
  return {
    type: `multipart/form-data; boundary=${boundary}`,
    body: Buffer.concat([...pieces, Buffer.from(`--${boundary}--\r\n`)]),
  }
}
