// A configuration file as it may leave its host, to be compared with another copy.
import { isUtf8 } from 'node:buffer'
import { redact } from './redact.ts'

const LONGEST_TEXT = 64 * 1024
/** CNI daemons keep renewing the token in their kubeconfigs. */
const CNI_TOKEN = /^( *token:).*/gm
/** Any header that containerd sends to a registry may be a login: a table of them, or one line. */
const HEADERS = /(\.headers?\].*\n)(?:(?![ \t]*\[).+\n?|\n)+|((?:\bheaders?\b.*?|authorization["']?[ \t]*)=).*/gi
/** A registry's password may be a whole JSON key. */
const LONG_STRING = /("""|''')[^]*?(?:\1|$)/g

/** Without what changes by itself. Undefined for a file that is too long, or no text. */
export function steadyText(path: string, bytes: Buffer): string | undefined {
  if (bytes.length > LONGEST_TEXT || !isUtf8(bytes)) return undefined
  return path.startsWith('/etc/cni/') ? bytes.toString().replace(CNI_TOKEN, '$1') : bytes.toString()
}

export function shownText(path: string, text: string): string {
  if (!path.endsWith('.toml')) return redact(text)
  const short = text.replace(LONG_STRING, '(hidden)')
  return redact(short.replace(HEADERS, (_, table, key) => (table ? `${table}(hidden)\n` : `${key} (hidden)`)))
}
