// How accounts are observed and shown. Each field and each membership is a subject of its own, so that a rollback is
// refused only for what it would overwrite, and so that changes to users and to groups know of each other's.
import { sha256 } from '#lib/data.ts'
import type { ChangeOf, UserFields } from '#protocol/change.ts'
import type { Files } from '../../api/host.ts'
import { readGroup, readUser } from '../../os/accounts.ts'
import type { Observed } from '../handler.ts'

/** The day of the last change of password is left out: it only follows the password. */
export const FIELD_NAMES = {
  uid: 'uid',
  gid: 'gid',
  comment: 'comment',
  home: 'home',
  shell: 'shell',
  password: 'password',
  minAge: 'minimum password age',
  maxAge: 'maximum password age',
  warning: 'password warning period',
  inactivity: 'password inactivity period',
  expiry: 'expiry',
} satisfies Partial<Record<keyof UserFields, string>>

export type Field = keyof typeof FIELD_NAMES

export function fieldsIn(fields: object): Field[] {
  return (Object.keys(FIELD_NAMES) as Field[]).filter((field) => Reflect.get(fields, field) !== undefined)
}

export function observeUser(files: Files, name: string, fields: Field[]): Observed {
  const user = readUser(files, name)
  const stateOf = (field: Field) => (user ? (field === 'password' ? sha256(user.password) : user[field]) : null)
  return Object.fromEntries(fields.map((field) => [`the ${FIELD_NAMES[field]} of user ${name}`, stateOf(field)]))
}

export function observeGroup(files: Files, name: string): Observed {
  return { [`group ${name}`]: readGroup(files, name)?.gid ?? null }
}

export function observeMembership(files: Files, user: string, group: string): Observed {
  return { [`the membership of ${user} in ${group}`]: readGroup(files, group)?.members.includes(user) || null }
}

export function summaryOf({ kind, name, to, added }: ChangeOf<'user' | 'group'>): string {
  return `${added ? 'add' : to ? 'change' : 'remove'} ${kind} ${name}`
}

/** Tells of a password only whether it is set, locked, or another than in `before`. */
export function showUser(user: UserFields | undefined, groups: string[], before = user): string {
  if (!user) return ''
  const hash = user.password.replace(/^[!*]+/, '')
  const isNew = before?.password.replace(/^[!*]+/, '') !== hash
  const password = `(${hash ? (isNew ? 'new' : 'set') : 'none'}${/^[!*]/.test(user.password) ? ', locked' : ''})`
  const shown = { ...user, password, expiry: user.expiry < 0 ? -1 : dateOf(user.expiry) }
  const lines = fieldsIn(shown).flatMap((field) =>
    shown[field] === -1 ? [] : `${FIELD_NAMES[field]}: ${shown[field]}\n`,
  )
  return `${lines.join('')}groups: ${groups.toSorted().join(', ')}\n`
}

function dateOf(days: number): string {
  return new Date(days * 86_400_000).toJSON()?.split('T')[0] ?? `day ${days}`
}
