// The local accounts, as their files have them. What only root may read is empty for anyone else.
import { orUndefined } from '#lib/data.ts'
import type { GroupFields, UserFields } from '#protocol/change.ts'
import type { Files } from '../api/host.ts'
import { entriesOf, namesIn } from './users.ts'

export type Table = 'passwd' | 'shadow' | 'group' | 'gshadow' | 'subuid' | 'subgid'

export function readTable(files: Files, table: Table): string[][] {
  return entriesOf(orUndefined(() => files.readText(`/etc/${table}`)))
}

export function readUser(files: Files, name: string): UserFields | undefined {
  const rows = (table: Table) => readTable(files, table).filter(([first]) => first === name)
  const [[passwd], [shadow]] = [rows('passwd'), rows('shadow')]
  if (!passwd) return undefined
  const ranges = (table: Table) => rows(table).map((row) => row.slice(1).join(':'))
  return { ...userOf(passwd, shadow), subuids: ranges('subuid'), subgids: ranges('subgid') }
}

export function userOf(passwd: string[], shadow: string[] = []): UserFields {
  const [, password = '', uid, gid, comment = '', home = '', shell = ''] = passwd
  const days = (at: number) => Number(shadow[at] || -1)
  return {
    uid: Number(uid),
    gid: Number(gid),
    comment,
    home,
    shell,
    password: shadow[1] ?? password,
    lastChange: days(2),
    minAge: days(3),
    maxAge: days(4),
    warning: days(5),
    inactivity: days(6),
    expiry: days(7),
    subuids: [],
    subgids: [],
  }
}

export function readGroup(files: Files, name: string): GroupFields | undefined {
  const row = (table: Table) => readTable(files, table).find(([first]) => first === name)
  const [group, shadow] = [row('group'), row('gshadow')]
  if (!group) return undefined
  const password = (shadow ?? group)[1]!
  return { gid: Number(group[2]), password, members: namesIn(group[3]), administrators: namesIn(shadow?.[2]) }
}

/** The groups that list a user as a member. */
export function groupsOf(files: Files, user: string): string[] {
  return readTable(files, 'group').flatMap(([name, , , members]) => (namesIn(members).includes(user) ? name! : []))
}

/** The settings of login.defs or of /etc/default/useradd. */
export function readDefaults(files: Files, path = '/etc/login.defs'): Partial<Record<string, string>> {
  const lines = (orUndefined(() => files.readText(path)) ?? '').matchAll(/^[ \t]*(\w+)[ \t=]+"?([^"\s]*)/gm)
  return Object.fromEntries([...lines].map(([, name, value]) => [name!, value]))
}

/** The fields of `wanted` that are set, and differ from those of `present`. */
export function differing<Fields extends object>(wanted: Partial<Fields>, present: Fields): Partial<Fields> {
  const differs = ([key, value]: [string, unknown]) =>
    value !== undefined && JSON.stringify(value) !== JSON.stringify(present[key as keyof Fields])
  return Object.fromEntries(Object.entries(wanted).filter(differs)) as Partial<Fields>
}
