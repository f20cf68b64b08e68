// The lookups that ask a name server.
import { parseKeyValues } from '../../files/key-value.ts'
import { oneOf } from '../values/call.ts'
import { failed } from '../values/limits.ts'
import { toText } from '../values/text.ts'
import { asString } from '../values/types.ts'
import type { Builtins, Call } from '../values/values.ts'
import { optionsOf, UNSET } from './options.ts'
import { runFor } from './programs.ts'

/** What follows a record's text. */
const ENDINGS = { A: '', AAAA: '', TXT: '', CNAME: '.', NS: '.', PTR: '.' }
const IF_ABSENT = { empty: [], message: ['NXDOMAIN'], fail: null }

/** Prints the records as JSON, or null for a name that does not exist. */
const RESOLVE = `
const [name, type, ...servers] = process.argv.slice(1)
if (servers.length > 0) dns.setServers(servers)
const print = (error, records = []) => {
  if (!error || error.code === 'ENODATA') console.log(JSON.stringify(records))
  else if (error.code === 'ENOTFOUND') console.log('null')
  else console.error(error.message), (process.exitCode = 1)
}
type === 'PTR' && net.isIP(name) ? dns.reverse(name, print) : dns.resolve(name, type, print)`

export const dnsLookups: Builtins = {
  dig,
  'community.dns.lookup': (call) => {
    const { type, server, ...options } = optionsOf(call, { type: 'A', server: UNSET, nxdomain_handling: 'empty' })
    const ifAbsent = oneOf(IF_ABSENT, options.nxdomain_handling, '`nxdomain_handling`')
    const servers = [server ?? []].flat().map(toText)
    return call.args.map(asString).flatMap((name) => resolve(call, name, type, servers) ?? ifAbsent ?? absent(name))
  },
}

/** A term is `NAME`, `NAME/TYPE`, `@SERVER` or `OPTION=VALUE`. */
function dig(call: Call): string[] {
  const { values, rest } = parseKeyValues(call.args.map(asString).join(' '))
  const { qtype, ...options } = optionsOf(call, { qtype: 'A', fail_on_error: false, real_empty: false }, values)
  const words = rest.split(' ').filter(Boolean)
  const servers = words.flatMap((word) => (word.startsWith('@') ? word.slice(1).split(',') : []))
  const names = words.filter((word) => !word.startsWith('@'))
  return names.flatMap((term) => {
    const [name = '', type = qtype] = term.split('/')
    const records = resolve(call, name, type.toUpperCase(), servers)
    if (records?.length) return records
    if (options.fail_on_error) absent(name)
    return options.real_empty || names.length > 1 ? [] : [records ? '' : 'NXDOMAIN']
  })
}

function resolve(call: Call, name: string, type: string, servers: string[]): string[] | undefined {
  const ending = oneOf(ENDINGS, type, 'type of a DNS record')
  const answer = runFor(call, process.execPath, ['-e', RESOLVE, '--', name, type, ...servers])
  return (JSON.parse(answer) as (string | string[])[] | null)?.map((record) => [record].flat().join('') + ending)
}

function absent(name: string): never {
  throw failed(`DNS has no such record for \`${name}\`.`)
}
