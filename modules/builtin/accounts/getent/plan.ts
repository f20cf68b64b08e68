import type { Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { readTable } from '#agent/os/accounts.ts'
import { groupBy } from '#lib/data.ts'
import { failure } from '#lib/errors.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.getent>

const ACCOUNTS = ['passwd', 'group', 'shadow', 'gshadow'] as const
const NOT_FOUND = 'One or more supplied key could not be found in the database.'

export const getent: Planner<typeof specs.getent> = async (args, host) => {
  const { database, key, service = 'files' } = args
  const table = ACCOUNTS.find((name) => name === database)
  const lines = table && service === 'files' ? await accountLines(table, args, host) : await ask(args, host)
  const fact = `getent_${database}`
  if (key !== undefined && lines.length === 0) {
    if (args.fail_key) throw failure(NOT_FOUND, `Check that the host has ${key}, or set \`fail_key: false\`.`)
    return { result: { ansible_facts: { [fact]: { [key]: null } }, msg: NOT_FOUND } }
  }
  const separator = args.split || (table && ':')
  const rows = lines.map((line) => (separator ? line.split(separator) : line.trim().split(/\s+/)))
  const entries = groupBy(rows, ([first]) => first!).map((same) => {
    const values = same.map((row) => row.slice(1))
    return [same[0]![0]!, values.length > 1 ? values : values[0]] as const
  })
  return { result: { ansible_facts: { [fact]: Object.fromEntries(entries) } } }
}

/** The local accounts come from their file, where a preview has those of earlier tasks, and only the rest from getent. */
async function accountLines(table: (typeof ACCOUNTS)[number], args: Args, host: Host): Promise<string[]> {
  const { key } = args
  const column = /^\d+$/.test(key ?? '') && !table.endsWith('shadow') ? 2 : 0
  const rows = readTable(host.files, table).filter(([name]) => !/^\s*[#+-]/.test(name!))
  const own = (key === undefined ? rows : rows.filter((row) => row[column] === key).slice(0, 1)).map((row) =>
    row.join(':'),
  )
  if (!host.live || args.service || (key !== undefined && own.length > 0)) return own
  const [all, onDisk] = await Promise.all([ask(args, host), ask({ ...args, service: 'files' }, host)])
  const local = new Set(onDisk)
  return [...own, ...all.filter((line) => !local.has(line))]
}

async function ask({ database, key, service }: Args, host: Host): Promise<string[]> {
  const argv = ['getent', ...(service ? ['-s', service] : []), '--', database, ...(key === undefined ? [] : [key])]
  const { rc, stdout, stderr } = await host.query(argv)
  if (rc === 0 || rc === 2) return stdout.split('\n').filter(Boolean)
  if (rc === 3) throw failure('Enumeration not supported on this database.', 'Give a `key`.')
  const message = rc === 1 ? 'Missing arguments, or database unknown.' : stderr.trim()
  throw failure(message, '`getent --help` on the host lists the databases.')
}
