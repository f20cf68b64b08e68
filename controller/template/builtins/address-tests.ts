// The tests of ansible.utils. They are stricter than its filters: a network must not have host bits set.
import { firstOf, isGlobal, isInAny, isWithin, LOOPBACK, MULTICAST, parseIp, type Ip } from '../filters/ip.ts'
import { takes } from '../values/call.ts'
import { asString, itemsOf } from '../values/types.ts'
import type { Builtin, Builtins } from '../values/values.ts'

const within = takes('ip network', isIn)

export const addressTests: Builtins = {
  ip: isNetwork(() => true),
  ipv4: isNetwork((ip) => ip.bits === 32),
  ipv6: isNetwork((ip) => ip.bits === 128),
  ip_address: isAddress(() => true),
  ipv4_address: isAddress((ip) => ip.bits === 32),
  ipv6_address: isAddress((ip) => ip.bits === 128),
  ipv4_netmask: takes(
    'mask',
    (mask) => String(mask).includes('.') && Boolean(parseIp(`0.0.0.0/${String(mask)}`)?.prefix),
  ),
  loopback: isAddress((ip) => isInAny(ip, LOOPBACK)),
  multicast: isAddress((ip) => isInAny(ip, MULTICAST)),
  private: isAddress((ip) => !isGlobal(ip) && !isInAny(ip, ['100.64.0.0/10'])),
  public: isAddress(isGlobal),
  unspecified: isAddress((ip) => ip.value === 0n),
  in_network: within,
  subnet_of: within,
  supernet_of: takes('network_a network_b', (outer, inner) => isIn(inner, outer)),
  in_any_network: takes('ip networks', (ip, networks) => itemsOf(networks).some((network) => isIn(ip, network))),
  in_one_network: takes('ip networks', (ip, networks) => itemsOf(networks).filter((one) => isIn(ip, one)).length === 1),
  mac: takes('mac', (mac) =>
    /^(?:(?:[\da-f]{2}[:-]){5}[\da-f]{2}|(?:[\da-f]{4}\.){2}[\da-f]{4}|[\da-f]{12})$/i.test(asString(mac)),
  ),
}

function networkOf(value: unknown): Ip | undefined {
  const ip = typeof value === 'string' && !/[.:]/.test(value) ? undefined : parseIp(value)
  return ip && ip.value === firstOf(ip) ? ip : undefined
}

function isNetwork(test: (ip: Ip) => boolean): Builtin {
  return takes('ip', (value) => {
    const ip = networkOf(value)
    return ip !== undefined && test(ip)
  })
}

function isAddress(test: (ip: Ip) => boolean): Builtin {
  return isNetwork((ip) => !ip.hasPrefix && test(ip))
}

function isIn(inner: unknown, outer: unknown): boolean {
  const [ip, network] = [networkOf(inner), networkOf(outer)]
  return ip !== undefined && network !== undefined && isWithin(ip, network)
}
