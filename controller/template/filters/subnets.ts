// The filters of ansible.utils that divide, join and compare networks.
import { oneOf, takes } from '../values/call.ts'
import { failed } from '../values/limits.ts'
import { toText } from '../values/text.ts'
import { asInteger, itemsOf } from '../values/types.ts'
import type { Builtins } from '../values/values.ts'
import {
  asIp,
  firstOf,
  isNetwork,
  isWithin,
  lastOf,
  parseIp,
  sizeOf,
  usableAt,
  usableOf,
  withPrefix,
  type Ip,
} from './ip.ts'

export const subnetFilters: Builtins = {
  cidr_merge: takes('value action?', (items, action = 'merge') =>
    oneOf<(networks: Ip[]) => unknown>({ merge, span }, action, 'action of `cidr_merge`')(itemsOf(items).map(asIp)),
  ),
  ipsubnet: takes('value query? index?', (value, query = '', index = null) => {
    const ip = parseIp(value)
    return ip
      ? subnet(networkAt(ip, ip.prefix), toText(query), index === null ? undefined : BigInt(asInteger(Number(index))))
      : false
  }),
  network_in_network: takes('value test', (outer, inner) => isWithin(asIp(inner), asIp(outer))),
  network_in_usable: takes('value test', (outer, inner) => {
    const [first, last] = usableOf(asIp(outer))
    return firstOf(asIp(inner)) >= first && lastOf(asIp(inner)) <= last
  }),
  next_nth_usable: takes('value offset', (value, offset) => nthUsable(value, asInteger(offset))),
  previous_nth_usable: takes('value offset', (value, offset) => nthUsable(value, -asInteger(offset))),
  reduce_on_network: takes('value network', (items, network) =>
    itemsOf(items).filter((item) => isWithin(asIp(item), asIp(network))),
  ),
}

function nthUsable(value: unknown, offset: number): unknown {
  const ip = parseIp(value)
  return ip ? usableAt(ip, ip.value + BigInt(offset)) : false
}

/** A network is divided, and an address is widened. Given a wider network, this tells the place in it, from 1. */
function subnet(ip: Ip, query: string, index: bigint | undefined): string | false {
  if (query === '') return cidrOf(ip)
  if (!/^\d+$/.test(query)) {
    if (!isWithin(ip, asIp(query))) throw failed(`${cidrOf(ip)} is not in the network ${query}.`)
    return String((ip.value - firstOf(asIp(query))) / sizeOf(ip) + 1n)
  }
  const prefix = Number(query)
  if (prefix > ip.bits) return false
  if (!isNetwork(ip)) {
    const wider = (index !== undefined && index < 0n ? ip.bits : prefix) + Number(index ?? 0)
    return wider >= prefix && wider < ip.bits && cidrOf(networkAt(ip, wider))
  }
  if (prefix < ip.prefix) throw failed(`${cidrOf(ip)} has no subnets as large as /${prefix}.`)
  const count = 1n << BigInt(prefix - ip.prefix)
  if (index === undefined) return String(count)
  const part = { ...ip, prefix }
  const at = index < 0n ? index + count : index
  return at >= 0n && at < count && withPrefix(part, ip.value + at * sizeOf(part))
}

function merge(networks: Ip[]): string[] {
  const merged: Ip[] = []
  const sorted = networks.sort((a, b) => a.bits - b.bits || Number(firstOf(a) - firstOf(b)) || a.prefix - b.prefix)
  for (let next of sorted) {
    if (merged.length > 0 && isWithin(next, merged.at(-1)!)) continue
    const isOtherHalf = (last: Ip) => last.prefix === next.prefix && isWithin(last, networkAt(next, next.prefix - 1))
    while (merged.length > 0 && isOtherHalf(merged.at(-1)!)) next = networkAt(merged.pop()!, next.prefix - 1)
    merged.push(next)
  }
  return merged.map((ip) => withPrefix(ip, ip.value))
}

function span([first, ...others]: Ip[]): string | null {
  if (!first || others.length === 0) return first ? withPrefix(first, first.value) : null
  for (let prefix = first.prefix; prefix >= 0; prefix--) {
    const wide = networkAt(first, prefix)
    if (others.every((ip) => isWithin(ip, wide))) return cidrOf(wide)
  }
  throw failed('No network spans both IPv4 and IPv6.')
}

function networkAt(ip: Ip, prefix: number): Ip {
  return { ...ip, prefix, value: firstOf({ ...ip, prefix }) }
}

function cidrOf(ip: Ip): string {
  return withPrefix(ip, firstOf(ip))
}
