// apt's keyrings, changed as apt-key changes them.
import { dirname } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Change, Host } from '#agent/api/plan.ts'
import {
  armorKeys,
  exportKeys,
  isArmored,
  mergeKey,
  nameOf,
  readKeys,
  splitKeyring,
  storeKeys,
  type Key,
} from '#agent/formats/openpgp.ts'
import { failure } from '#lib/errors.ts'
import { requireFolder } from '../files/attributes.ts'
import { hasProgram } from '../system/programs.ts'
import { partsIn, type AptPaths } from './apt-paths.ts'
import { hasId } from './fetch.ts'

/** The keys in each file. */
export type Keyrings = Map<string, Key[]>

/** One file, or all that apt trusts. */
export function readKeyrings(host: Host, from: string | AptPaths): Keyrings {
  const paths =
    typeof from === 'string' ? [from] : [from.trusted, ...partsIn(host, from.trustedParts, /\.(?:gpg|asc)$/)]
  return new Map(paths.map((path) => [path, readKeys(host.files.read(path) ?? Buffer.alloc(0))]))
}

/** A key that is already held is updated where it is. */
export function addKeys(host: Host, to: string | AptPaths, keys: Key[]): Change[] {
  const keyrings = readKeyrings(host, to)
  const changed: Keyrings = new Map()
  for (const key of keys) {
    const { fingerprint, id } = nameOf(key)
    const isSame = (other: Key) => nameOf(other).fingerprint === fingerprint
    const holders = [...keyrings].filter(([, held]) => held.some(isSame)).map(([path]) => path)
    for (const path of holders.length > 0 ? holders : [typeof to === 'string' ? to : homeOf(host, to, id)]) {
      const held = keyrings.get(path) ?? []
      const merged = held.some(isSame) ? held.map((old) => (isSame(old) ? mergeKey(old, key) : old)) : [...held, key]
      keyrings.set(path, merged)
      if (!isDeepStrictEqual(merged, held)) changed.set(path, merged)
    }
  }
  return [...changed].flatMap(([path, held]): Change[] => {
    // apt-key starts a keyring of its own choice with an export, and fills any other by importing.
    const isExport = typeof to !== 'string' && !host.files.stat(path)?.size && held.length === 1
    if (!isExport) return rewrite(host, path, held)
    requireFolder(host, dirname(path))
    return [{ kind: 'write', path, content: exportKeys(held), mode: 0o644 }]
  })
}

export function removeKey(host: Host, from: string | AptPaths, id: string): Change[] {
  return [...readKeyrings(host, from)].flatMap(([path, held]) => {
    const kept = held.filter((key) => !hasId(key, id))
    if (kept.length === held.length) return []
    return kept.length > 0 || path === from ? rewrite(host, path, kept) : [backup(host, path), { kind: 'remove', path }]
  })
}

/** The versions of apt that have no apt-key do not read trusted.gpg. */
function homeOf(host: Host, { trusted, trustedParts }: AptPaths, id: string): string {
  return hasProgram(host.files, 'apt-key') ? trusted : `${trustedParts}/${id}.gpg`
}

function rewrite(host: Host, path: string, keys: Key[]): Change[] {
  requireFolder(host, dirname(path))
  const old = host.files.read(path)
  if (old?.length && readKeys(old).length === 0) {
    throw failure(`${path} is not a keyring that apt can read.`, 'Remove it, or name another keyring.')
  }
  const stored = old && !isArmored(old) ? splitKeyring(old) : []
  const bytesOf = (key: Key) => stored.find((bytes) => isDeepStrictEqual(readKeys(bytes), [key])) ?? storeKeys([key])
  const content = path.endsWith('.asc') && keys.length > 0 ? armorKeys(keys) : Buffer.concat(keys.map(bytesOf))
  return [
    backup(host, path),
    { kind: 'write', path, content, replaceLink: true, mode: host.files.stat(path)?.mode ?? 0o644 },
  ]
}

/** gpg leaves one, even of a keyring that it has only just made. */
function backup({ files }: Host, path: string): Change {
  return {
    kind: 'write',
    path: `${path}~`,
    content: files.read(path) ?? '',
    mode: files.stat(path)?.mode ?? 0o644,
    why: 'backup',
  }
}
