import { didYouMean } from '#lib/suggest.ts'
import { takes } from '../values/call.ts'
import { failed } from '../values/limits.ts'
import { exactInteger } from '../values/operators.ts'
import { toText } from '../values/text.ts'
import { asInteger, isList, truthy } from '../values/types.ts'
import { defined, type Builtin, type Builtins } from '../values/values.ts'
import { firstOf, formatIp, isWithin, lastOf, parseIp, sizeOf, type Ip } from './ip.ts'

const PRIVATE = [
  '10.0.0.0/8',
  '100.64.0.0/10',
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.0.0.0/24',
  '192.168.0.0/16',
  '198.18.0.0/15',
  'fc00::/7',
  'fe80::/10',
]
const LOOPBACK = ['127.0.0.0/8', '::1']
const MULTICAST = ['224.0.0.0/4', 'ff00::/8']

/** Each gives null or false, as Ansible does, where the question does not apply to the address. */
const QUERIES = new Map<string, (ip: Ip) => unknown>([
  ['', asWritten],
  ['address', (ip) => (isNetwork(ip) && sizeOf(ip) > 2n && ip.bits === 32 ? null : formatIp(ip, ip.value))],
  [
    'address/prefix',
    (ip) => (sizeOf(ip) <= 2n || (!isNetwork(ip) && ip.value !== lastOf(ip))) && withPrefix(ip, ip.value),
  ],
  ['bool', () => true],
  ['broadcast', (ip) => (sizeOf(ip) > 2n ? formatIp(ip, lastOf(ip)) : null)],
  ['cidr', (ip) => withPrefix(ip, ip.value)],
  ['first_usable', (ip) => (sizeOf(ip) > 1n ? formatIp(ip, firstOf(ip) + (sizeOf(ip) > 2n ? 1n : 0n)) : null)],
  ['host', (ip) => (isNetwork(ip) && sizeOf(ip) > 2n ? null : withPrefix(ip, ip.value))],
  ['hostmask', (ip) => formatIp(ip, sizeOf(ip) - 1n)],
  ['last_usable', (ip) => (sizeOf(ip) > 1n ? formatIp(ip, lastOf(ip) - (sizeOf(ip) > 2n ? 1n : 0n)) : null)],
  ['loopback', (ip) => (isInAny(ip, LOOPBACK) ? asWritten(ip) : null)],
  ['multicast', (ip) => (isInAny(ip, MULTICAST) ? asWritten(ip) : null)],
  ['net', (ip) => (isNetwork(ip) ? withPrefix(ip, ip.value) : null)],
  ['netmask', (ip) => formatIp(ip, (1n << BigInt(ip.bits)) - sizeOf(ip))],
  ['network', (ip) => formatIp(ip, firstOf(ip))],
  ['network/prefix', (ip) => withPrefix(ip, firstOf(ip))],
  ['prefix', (ip) => ip.prefix],
  ['private', (ip) => (isInAny(ip, [...PRIVATE, ...LOOPBACK]) ? asWritten(ip) : null)],
  ['public', (ip) => (isInAny(ip, [...PRIVATE, ...LOOPBACK, ...MULTICAST]) ? null : asWritten(ip))],
  ['size', (ip) => exactInteger(Number(sizeOf(ip)))],
  ['subnet', (ip) => withPrefix(ip, firstOf(ip))],
  ['version', (ip) => (ip.bits === 32 ? 4 : 6)],
])

export const addressFilters: Builtins = {
  ipaddr: addressFilter(),
  ipv4: addressFilter(32),
  ipv6: addressFilter(128),
  ipwrap: takes('value', (value) => (isList(value) ? value.map(wrap) : wrap(value))),
  ipmath: takes('value amount', (value, amount) => {
    const ip = parseIp(value)
    if (!ip) throw failed(`\`${toText(value)}\` is not an IP address.`)
    const sum = ip.value + BigInt(asInteger(amount))
    if (sum < 0n || sum >> BigInt(ip.bits) > 0n) throw failed('The sum is not an IP address.')
    return formatIp(ip, sum)
  }),
  nthhost: takes('value query', (value, index) => {
    const ip = parseIp(value)
    const host = ip && nth(ip, BigInt(asInteger(index)))
    return ip && host !== undefined ? formatIp(ip, host) : false
  }),
}

function addressFilter(bits?: number): Builtin {
  return takes('value query?', (value, query = '') => {
    const ask = questionFor(toText(query))
    const answer = (item: unknown) => {
      const ip = parseIp(defined(item))
      return ip && ip.bits === (bits ?? ip.bits) ? ask(ip) : false
    }
    return isList(value) ? value.map(answer).filter(truthy) : answer(value)
  })
}

function questionFor(query: string): (ip: Ip) => unknown {
  const known = QUERIES.get(query)
  if (known) return known
  if (/^-?\d+$/.test(query)) {
    return (ip) => {
      if (sizeOf(ip) === 1n) return asWritten(ip)
      const host = nth(ip, BigInt(query))
      return host === undefined ? false : withPrefix(ip, host)
    }
  }
  const network = parseIp(query)
  if (!network)
    throw failed(`The query \`${query}\` of \`ipaddr\` is not supported.`, didYouMean(query, QUERIES.keys()))
  return (ip) => (isWithin(ip, network) ? asWritten(ip) : null)
}

function nth(ip: Ip, index: bigint): bigint | undefined {
  const value = index < 0n ? lastOf(ip) + 1n + index : firstOf(ip) + index
  return value >= firstOf(ip) && value <= lastOf(ip) ? value : undefined
}

function wrap(value: unknown): unknown {
  const ip = parseIp(defined(value))
  return ip?.bits === 128 ? `[${formatIp(ip, ip.value)}]${ip.hasPrefix ? `/${ip.prefix}` : ''}` : value
}

function asWritten(ip: Ip): string {
  return ip.hasPrefix ? withPrefix(ip, ip.value) : formatIp(ip, ip.value)
}

function withPrefix(ip: Ip, value: bigint): string {
  return `${formatIp(ip, value)}/${ip.prefix}`
}

function isNetwork(ip: Ip): boolean {
  return sizeOf(ip) > 1n && ip.value === firstOf(ip)
}

function isInAny(ip: Ip, networks: string[]): boolean {
  return networks.some((network) => isWithin({ ...ip, prefix: ip.bits }, parseIp(network)!))
}
