import { NodemendError } from '#lib/errors.ts'
import type { Files, Host, User } from '../api/host.ts'
import type { Identity } from './identity.ts'

type Accounts = Pick<Host, 'files' | 'live' | 'query'>

export async function lookUpUser(host: Accounts, nameOrId: string | number): Promise<User | undefined> {
  const fields = await lookUp(host, 'passwd', String(nameOrId))
  return fields && { name: fields[0]!, uid: Number(fields[2]), gid: Number(fields[3]), home: fields[5] || '/' }
}

export async function lookUpGroup(
  host: Accounts,
  nameOrId: string | number,
): Promise<{ name: string; gid: number } | undefined> {
  const fields = await lookUp(host, 'group', String(nameOrId))
  return fields && { name: fields[0]!, gid: Number(fields[2]) }
}

export function lookUpLocalHome(files: Files, name: string): string | undefined {
  return findEntry(files.readText('/etc/passwd'), name)?.[5]
}

/**
 * Who a process of that user would be. `known` saves a process for as long as the files say the same of the user, so a
 * group that an earlier task gave it counts, in a preview too.
 */
export async function lookUpIdentity(host: Accounts, name: string, known: Map<string, Identity>): Promise<Identity> {
  const user = await lookUpUser(host, name)
  if (!user) throw new NodemendError('sudo', `there is no user ${name}`, { hint: 'Check `become_user`.' })
  const listing = entriesOf(host.files.readText('/etc/group')).filter((group) => namesIn(group[3]).includes(user.name))
  const local = [user.gid, ...listing.map((group) => Number(group[2]))]
  const key = JSON.stringify([user, local])
  if (!known.has(key)) {
    const { stdout } = await host.query(['id', '-G', '--', user.name])
    known.set(key, { ...user, groups: [...new Set([...local, ...(stdout.match(/\d+/g) ?? []).map(Number)])] })
  }
  return known.get(key)!
}

/** The files first, which saves a process; getent also knows the accounts of LDAP and the like. */
export async function lookUp(host: Accounts, database: 'passwd' | 'group', key: string): Promise<string[] | undefined> {
  const local = findEntry(host.files.readText(`/etc/${database}`), key)
  if (local || !host.live) return local
  const ask = async (...options: string[]) =>
    findEntry((await host.query(['getent', ...options, database, '--', key])).stdout, key)
  const found = await ask()
  // If the real files have it, an earlier task of this preview has removed it.
  return found && !(await ask('-s', 'files')) ? found : undefined
}

export function entriesOf(table = ''): string[][] {
  return table
    .split('\n')
    .map((line) => line.split(':'))
    .filter((fields) => fields.length > 2)
}

export function namesIn(field = ''): string[] {
  return field.split(',').filter(Boolean)
}

function findEntry(table: string | undefined, key: string): string[] | undefined {
  const entries = entriesOf(table)
  return entries.find((fields) => fields[0] === key) ?? entries.find((fields) => fields[2] === key)
}
