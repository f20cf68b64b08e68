import type { Files, Host, User } from '../api/host.ts'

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

/** The files first, which saves a process; getent also knows the accounts of LDAP and the like. */
async function lookUp(host: Accounts, database: 'passwd' | 'group', key: string): Promise<string[] | undefined> {
  const local = findEntry(host.files.readText(`/etc/${database}`), key)
  if (local || !host.live) return local
  return findEntry((await host.query(['getent', database, '--', key])).stdout, key)
}

function findEntry(table: string | undefined, key: string): string[] | undefined {
  const entries = table
    ?.split('\n')
    .map((line) => line.split(':'))
    .filter((fields) => fields.length > 2)
  return entries?.find((fields) => fields[0] === key) ?? entries?.find((fields) => fields[2] === key)
}
