import { isCollection } from '#lib/data.ts'
import { forEachEntry, noteUnreadSecret, rememberSecret } from '../secrets/known.ts'
import { isSecretName } from '../secrets/names.ts'
import { VaultValue } from './vault.ts'
import { Verbatim } from './verbatim.ts'

/** A secret that takes work to read: a vault value, or a template under a secret's name. */
export type UnreadSecret = VaultValue | string

/** Thousands of hosts share the values of their groups. */
const searched = new WeakMap<object, UnreadSecret[]>()

/** Remembers all that variables hold under a secret's name, at any depth. Gives the secrets that are yet to be read. */
export function rememberNamedSecrets(value: unknown, isSecret = false): UnreadSecret[] {
  if (value instanceof VaultValue) return [value]
  if (isSecret && typeof value === 'string' && /\{[{%]/.test(value)) {
    noteUnreadSecret()
    return [value]
  }
  if (isSecret && !isCollection(value)) rememberSecret(value instanceof Verbatim ? value.text : value)
  const unread: UnreadSecret[] = []
  forEachEntry(value, (name, item) => {
    for (const secret of isSecret || isSecretName(name) ? rememberNamedSecrets(item, true) : searchOnce(item))
      unread.push(secret)
  })
  return unread
}

function searchOnce(value: unknown): UnreadSecret[] {
  if (typeof value !== 'object' || value === null) return []
  if (!searched.has(value)) searched.set(value, rememberNamedSecrets(value))
  return searched.get(value)!
}
