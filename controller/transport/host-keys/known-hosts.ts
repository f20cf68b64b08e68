import { createHash, createHmac, randomBytes } from 'node:crypto'
import { oncePerKey } from '#lib/data.ts'
import { lineAppender, readIfPresent } from '../config/local-files.ts'
import { matchesPatterns } from '../config/ssh-options.ts'

/** `TYPE BASE64` */
export type HostKey = string

export interface KnownHost {
  names: string
  key: HostKey
  file: string
  line: number
}

export interface KnownHostsFile {
  /** Indexed by key, since finding a name among hashed entries costs a hash for each of them. */
  byKey: Map<HostKey, KnownHost[]>
  revoked: Map<HostKey, KnownHost>
  authorities: KnownHost[]
  add: (name: string, key: HostKey, hashed: boolean) => void
}

export const readKnownHosts = oncePerKey((file): KnownHostsFile => {
  const content = readIfPresent(file) ?? ''
  const lines = content.split('\n')
  let length = lines.length - (lines.at(-1) === '' ? 1 : 0)
  const append = lineAppender(file, content)
  const known: KnownHostsFile = {
    byKey: new Map(),
    revoked: new Map(),
    authorities: [],
    add(name, key, hashed) {
      const text = `${hashed ? hashName(name, randomBytes(20)) : name} ${key}`
      append(text)
      index(text, length++)
    },
  }
  lines.forEach(index)
  return known

  function index(text: string, position: number): void {
    const [, marker, names, type, blob] = /^\s*(?:(@\S+)\s+)?([^#@\s]\S*)\s+(\S+)\s+(\S+)/.exec(text) ?? []
    if (!names) return
    const entry = { names, key: `${type} ${blob}`, file, line: position + 1 }
    if (marker === '@revoked') known.revoked.set(entry.key, entry)
    else if (marker === '@cert-authority') known.authorities.push(entry)
    else if (!marker) known.byKey.set(entry.key, [...(known.byKey.get(entry.key) ?? []), entry])
  }
})

/** The name under which known_hosts files an address. */
export function knownName(address: string, port: number): string {
  return (port === 22 ? address : `[${address}]:${port}`).toLowerCase()
}

export function isEntryFor({ names }: KnownHost, name: string): boolean {
  if (!names.startsWith('|1|')) return matchesPatterns(name, names.toLowerCase().split(','))
  return names === hashName(name, Buffer.from(names.split('|')[2]!, 'base64'))
}

function hashName(name: string, salt: Buffer): string {
  return `|1|${salt.toString('base64')}|${createHmac('sha1', salt).update(name).digest('base64')}`
}

/** A key as it travels starts with the length and the name of its type. */
export function hostKeyOf(blob: Buffer): HostKey {
  return `${blob.toString('latin1', 4, 4 + blob.readUInt32BE(0))} ${blob.toString('base64')}`
}

export function typeOf(key: HostKey): string {
  return key.slice(0, key.indexOf(' '))
}

export function fingerprint(key: HostKey): string {
  const blob = Buffer.from(key.slice(key.indexOf(' ') + 1), 'base64')
  return `SHA256:${createHash('sha256').update(blob).digest('base64').replace(/=+$/, '')}`
}
