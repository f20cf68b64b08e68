import { didYouMean } from '#lib/suggest.ts'
import { takes } from '../values/call.ts'
import { failed } from '../values/limits.ts'
import { exactInteger } from '../values/operators.ts'
import { toText } from '../values/text.ts'
import { asInteger, isList, truthy } from '../values/types.ts'
import { defined, type Builtin, type Builtins } from '../values/values.ts'
import { asIp, firstOf, formatIp, isGlobal, isInAny, isNetwork, isWithin, lastOf, LINK_LOCAL, LOOPBACK } from './ip.ts'
import { MULTICAST, parseIp, sizeOf, usableAt, usableOf, withPrefix, type Ip } from './ip.ts'

const SYNONYMS = new Map([
  ...['gateway', 'gw', 'host/prefix', 'hostnet', 'router'].map((name) => [name, 'address/prefix'] as const),
  ...Object.entries({
    ip: 'address',
    lo: 'loopback',
    network_id: 'network',
    wildcard: 'hostmask',
  }),
])
const MAPPED = 0xffffn << 32n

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
  ['first_usable', (ip) => usableAt(ip, usableOf(ip)[0])],
  ['host', (ip) => (isNetwork(ip) && sizeOf(ip) > 2n ? null : withPrefix(ip, ip.value))],
  ['hostmask', (ip) => formatIp(ip, sizeOf(ip) - 1n)],
  ['int', (ip) => (ip.hasPrefix ? `${ip.value}/${ip.prefix}` : exactInteger(Number(ip.value)))],
  ['ip/prefix', (ip) => (isHostOfNetwork(ip) ? withPrefix(ip, ip.value) : null)],
  ['ip_netmask', (ip) => (isHostOfNetwork(ip) ? `${formatIp(ip, ip.value)} ${netmaskOf(ip)}` : null)],
  ['ipv4', (ip) => (ip.bits === 32 ? asWritten(ip) : toIpv4(ip))],
  ['ipv6', (ip) => (ip.bits === 128 ? asWritten(ip) : `::ffff:${formatIp(ip, ip.value)}/${ip.prefix + 96}`)],
  ['last_usable', (ip) => usableAt(ip, usableOf(ip)[1])],
  ['link-local', (ip) => (isInAny(ip, LINK_LOCAL) ? asWritten(ip) : null)],
  ['loopback', (ip) => (isInAny(ip, LOOPBACK) ? asWritten(ip) : null)],
  ['multicast', (ip) => (isInAny(ip, MULTICAST) ? asWritten(ip) : null)],
  ['net', (ip) => (isNetwork(ip) ? withPrefix(ip, ip.value) : null)],
  ['netmask', netmaskOf],
  ['network', (ip) => formatIp(ip, firstOf(ip))],
  ['network/prefix', (ip) => withPrefix(ip, firstOf(ip))],
  ['prefix', (ip) => ip.prefix],
  ['network_netmask', (ip) => `${formatIp(ip, firstOf(ip))} ${netmaskOf(ip)}`],
  ['network_wildcard', (ip) => `${formatIp(ip, firstOf(ip))} ${formatIp(ip, sizeOf(ip) - 1n)}`],
  ['next_usable', (ip) => usableAt(ip, ip.value + 1n)],
  ['peer', peerOf],
  ['previous_usable', (ip) => usableAt(ip, ip.value - 1n)],
  ['private', (ip) => (isGlobal(ip) ? null : asWritten(ip))],
  ['public', (ip) => (isGlobal(ip) && !isInAny(ip, MULTICAST) ? asWritten(ip) : null)],
  [
    'range_usable',
    (ip) =>
      sizeOf(ip) > 1n
        ? usableOf(ip)
            .map((end) => formatIp(ip, end))
            .join('-')
        : null,
  ],
  ['revdns', reverseName],
  ['size', (ip) => Number(sizeOf(ip))],
  ['size_usable', (ip) => (sizeOf(ip) === 2n ? 2 : Math.max(exactInteger(Number(sizeOf(ip))) - 2, 0))],
  ['subnet', (ip) => withPrefix(ip, firstOf(ip))],
  ['type', (ip) => (isNetwork(ip) ? 'network' : 'address')],
  ['unicast', (ip) => (isInAny(ip, MULTICAST) ? null : asWritten(ip))],
  ['version', (ip) => (ip.bits === 32 ? 4 : 6)],
  ['wrap', (ip) => wrap(asWritten(ip))],
])

export const addressFilters: Builtins = {
  ipaddr: addressFilter(),
  ipv4: addressFilter(32),
  ipv6: addressFilter(128),
  ip4_hex: takes('arg delimiter?', (value, delimiter = '') =>
    asIp(value).value.toString(16).padStart(8, '0').match(/../g)!.join(toText(delimiter)),
  ),
  ipwrap: takes('value', (value) => (isList(value) ? value.map(wrap) : wrap(value))),
  ipmath: takes('value amount', (value, amount) => {
    const ip = asIp(value)
    const sum = ip.value + BigInt(asInteger(Number(amount)))
    if (sum < 0n || sum >> BigInt(ip.bits) > 0n) throw failed('The sum is not an IP address.')
    return formatIp(ip, sum)
  }),
  nthhost: takes('value query', (value, index) => {
    const ip = parseIp(value)
    const host = ip && nth(ip, BigInt(asInteger(Number(index))))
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
  const known = QUERIES.get(SYNONYMS.get(query) ?? query)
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

function isHostOfNetwork(ip: Ip): boolean {
  return sizeOf(ip) === 2n || ip.value !== firstOf(ip)
}

function netmaskOf(ip: Ip): string {
  return formatIp(ip, (1n << BigInt(ip.bits)) - sizeOf(ip))
}

function toIpv4(ip: Ip): string | false {
  const value = ip.value & 0xffffffffn
  const isEmbedded = ip.prefix >= 96 && [0n, MAPPED].includes(ip.value - value)
  return isEmbedded && withPrefix({ ...ip, bits: 32, prefix: ip.prefix - 96 }, value)
}

function peerOf(ip: Ip): string {
  const peer = sizeOf(ip) <= 4n && usableAt(ip, ip.value ^ (sizeOf(ip) - 1n))
  if (!peer) throw failed(`${asWritten(ip)} is not an end of a point-to-point network.`)
  return peer
}

function reverseName(ip: Ip): string {
  if (ip.bits === 32) return `${formatIp(ip, ip.value).split('.').reverse().join('.')}.in-addr.arpa.`
  return `${Array.from(ip.value.toString(16).padStart(32, '0')).reverse().join('.')}.ip6.arpa.`
}
