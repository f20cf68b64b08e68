// The lines of authorized_keys. They are written as Ansible writes them, so that the two agree on a file's bytes.
import { splitLines, terminated } from '#agent/formats/lines.ts'

const TYPE =
  /^(?:(?:webauthn-)?sk-)?(?:ssh-(?:rsa|dss|ed25519|xmss)|ecdsa-sha2-nistp(?:256|384|521)|rsa-sha2-(?:256|512))(?:(?:-cert-v01)?@openssh\.com)?$/

export interface Key {
  options: string[]
  type: string
  /** The key itself, which tells it from others. */
  data: string
  comment: string
}

export function parseKey(line: string): Key | undefined {
  const words = line.replaceAll('\\#', '#').trim().split(/\s+/)
  const at = words.findIndex((word) => TYPE.test(word))
  const [type, data, ...comment] = words.slice(at)
  if (at < 0 || !data || words[0]!.startsWith('#')) return undefined
  return { options: parseOptions(words.slice(0, at).join(' ')), type: type!, data, comment: comment.join(' ') }
}

/** A comma inside quotes separates nothing. */
export function parseOptions(text: string): string[] {
  return text.match(/(?:"(?:\\.|[^"\\])*"|'[^']*'|[^,])+/g) ?? []
}

/** The text stays as it is unless a key has to come, change or go. */
export function withKeys(text: string, keys: Key[], { present, exclusive }: Record<'present' | 'exclusive', boolean>) {
  const entries = new Map<string, Key | string>()
  for (const line of splitLines(text.replaceAll('\r\n', '\n')).map(terminated)) {
    const key = parseKey(line)
    // Of lines that repeat a key or each other, the last stays.
    entries.delete(key?.data ?? line)
    entries.set(key?.data ?? line, key ?? line)
  }
  const isWanted = (id: string) => keys.some(({ data }) => data === id)
  const unwanted = [...entries.keys()].filter((id) => (present ? exclusive && !isWanted(id) : isWanted(id)))
  const due = present ? keys.filter((key) => !isSame(key, entries.get(key.data))) : []
  if (unwanted.length + due.length === 0) return text
  for (const id of [...unwanted, ...due.map(({ data }) => data)]) entries.delete(id)
  for (const key of due) entries.set(key.data, key)
  return [...entries.values()].map((entry) => (typeof entry === 'string' ? entry : lineOf(entry))).join('')
}

function isSame(key: Key, other: Key | string | undefined): boolean {
  const inOrder = (each: Key) => lineOf({ ...each, options: each.options.toSorted() })
  return typeof other === 'object' && inOrder(key) === inOrder(other)
}

function lineOf({ options, type, data, comment }: Key): string {
  return `${options.length > 0 ? `${options.join()} ` : ''}${type} ${data} ${comment}\n`
}
