// What the tools do to the account files. A preview assumes these edits, and under nodemend_root they are made.
import { orUndefined, unique } from '#lib/data.ts'
import type { FileChange, GroupFields, UserFields } from '#protocol/change.ts'
import type { Files } from '../../api/host.ts'
import { splitLines, terminated } from '../../formats/lines.ts'
import { readTable, type Table } from '../../os/accounts.ts'
import { namesIn } from '../../os/users.ts'

type Row = (string | number)[]

export class Tables {
  readonly #files: Files
  readonly #edited = new Map<Table, string>()

  constructor(files: Files) {
    this.#files = files
  }

  get writes(): FileChange[] {
    return [...this.#edited].map(([table, content]) => ({ kind: 'write', path: `/etc/${table}`, content }))
  }

  putUser(name: string, user: UserFields | undefined): void {
    const one = (row: (user: UserFields) => Row) => (user ? [row(user)] : [])
    const days = ({ lastChange, minAge, maxAge, warning, inactivity, expiry }: UserFields) =>
      [lastChange, minAge, maxAge, warning, inactivity, expiry].map((count) => (count < 0 ? '' : count))
    this.#put(
      'passwd',
      name,
      one(({ uid, gid, comment, home, shell }) => ['x', uid, gid, comment, home, shell]),
    )
    this.#put(
      'shadow',
      name,
      one((fields) => [fields.password, ...days(fields), '']),
    )
    this.#put('subuid', name, user?.subuids.map((range) => [range]) ?? [])
    this.#put('subgid', name, user?.subgids.map((range) => [range]) ?? [])
    if (!user)
      this.#edit('gshadow', (row) =>
        row.with(
          2,
          namesIn(row[2])
            .filter((each) => each !== name)
            .join(),
        ),
      )
  }

  putGroup(name: string, group: GroupFields | undefined): void {
    this.#put('group', name, group ? [['x', group.gid, group.members.join()]] : [])
    this.#put('gshadow', name, group ? [[group.password, group.administrators.join(), group.members.join()]] : [])
  }

  setMembership(user: string, groups: string[], isMember: boolean): void {
    const members = (row: string[]) =>
      isMember ? unique([...namesIn(row[3]), user]) : namesIn(row[3]).filter((each) => each !== user)
    for (const table of ['group', 'gshadow'] as const)
      this.#edit(table, (row) => (groups.includes(row[0]!) ? row.with(3, members(row).join()) : row))
  }

  renumberPrimaryGroup(from: number, to: number): void {
    this.#edit('passwd', (row) => (row[3] === String(from) ? row.with(3, String(to)) : row))
  }

  /** In place of the rows of that name, or else at the end. */
  #put(table: Table, name: string, rows: Row[]): void {
    this.#rewrite(table, (lines) => {
      const isOwn = (line: string) => line.startsWith(`${name}:`)
      const at = lines.some(isOwn) ? lines.findIndex(isOwn) : lines.length
      return lines.filter((line) => !isOwn(line)).toSpliced(at, 0, ...rows.map((row) => `${name}:${row.join(':')}\n`))
    })
  }

  #edit(table: Table, edit: (row: string[]) => string[]): void {
    const edited = (row: string[]) => (row.length > 3 ? edit(row) : row)
    this.#rewrite(table, (lines) => lines.map((line) => `${edited(line.slice(0, -1).split(':')).join(':')}\n`))
  }

  /** A table that is missing, or that this user may not read, stays as it is. */
  #rewrite(table: Table, rewrite: (lines: string[]) => string[]): void {
    const before = this.#edited.get(table) ?? orUndefined(() => this.#files.readText(`/etc/${table}`))
    const after = before === undefined ? before : rewrite(splitLines(before).map(terminated)).join('')
    if (after !== before) this.#edited.set(table, after!)
  }
}

export function usersWithPrimaryGroup(files: Files, gid: number): string[] {
  return readTable(files, 'passwd').flatMap((row) => (row[3] === String(gid) ? row[0]! : []))
}
