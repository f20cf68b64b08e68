// The arithmetic of networks, for the address filters.
import { isIPv4 } from 'node:net'
import { ipToNumber, numberToIp } from '#lib/ip.ts'
import { failed } from '../values/limits.ts'
import { toText } from '../values/text.ts'

export const LOOPBACK = ['127.0.0.0/8', '::1']
export const MULTICAST = ['224.0.0.0/4', 'ff00::/8']
export const LINK_LOCAL = ['169.254.0.0/16', 'fe80::/10']

/** What IANA's registries of special addresses mark as not globally reachable. */
const NOT_GLOBAL = [
  ...'0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.168.0.0/16'.split(' '),
  ...'198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4'.split(' '),
  ...':: ::ffff:0:0/96 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 fc00::/7'.split(' '),
  ...LOOPBACK,
  ...LINK_LOCAL,
]

/** An address with the length of its network's prefix. */
export interface Ip {
  bits: 32 | 128
  value: bigint
  prefix: number
  /** Whether the prefix was written. */
  hasPrefix: boolean
}

export function parseIp(input: unknown): Ip | undefined {
  if (typeof input !== 'string' && typeof input !== 'number') return undefined
  const [address = '', suffix, ...rest] = String(input).split('/')
  const parsed = parseAddress(address)
  if (!parsed || rest.length > 0) return undefined
  const prefix = suffix === undefined ? parsed.bits : parsePrefix(suffix)
  return prefix <= parsed.bits ? { ...parsed, prefix, hasPrefix: suffix !== undefined } : undefined
}

export function asIp(input: unknown): Ip {
  const ip = parseIp(input)
  if (!ip) throw failed(`\`${toText(input)}\` is not an IP address.`)
  return ip
}

export function withPrefix(ip: Ip, value: bigint): string {
  return `${formatIp(ip, value)}/${ip.prefix}`
}

export function formatIp({ bits }: Ip, value: bigint): string {
  return numberToIp(value, bits)
}

export function sizeOf({ bits, prefix }: Ip): bigint {
  return 1n << BigInt(bits - prefix)
}

export function firstOf(ip: Ip): bigint {
  return ip.value - (ip.value % sizeOf(ip))
}

export function lastOf(ip: Ip): bigint {
  return firstOf(ip) + sizeOf(ip) - 1n
}

export function isWithin(ip: Ip, network: Ip): boolean {
  return ip.bits === network.bits && firstOf(ip) >= firstOf(network) && lastOf(ip) <= lastOf(network)
}

export function isNetwork(ip: Ip): boolean {
  return sizeOf(ip) > 1n && ip.value === firstOf(ip)
}

export function isInAny(ip: Ip, networks: string[]): boolean {
  return networks.some((network) => isWithin({ ...ip, prefix: ip.bits }, parseIp(network)!))
}

export function isGlobal(ip: Ip): boolean {
  return !isInAny(ip, NOT_GLOBAL)
}

/** The first and the last address that a host can have. */
export function usableOf(ip: Ip): [bigint, bigint] {
  const margin = sizeOf(ip) > 2n ? 1n : 0n
  return [firstOf(ip) + margin, lastOf(ip) - margin]
}

export function usableAt(ip: Ip, value: bigint): string | null {
  const [first, last] = usableOf(ip)
  return sizeOf(ip) > 1n && value >= first && value <= last ? formatIp(ip, value) : null
}

function parseAddress(text: string): Pick<Ip, 'bits' | 'value'> | undefined {
  const value = /^\d+$/.test(text) ? BigInt(text) : ipToNumber(text)
  if (value === undefined || value >= 1n << 128n) return undefined
  return { bits: text.includes(':') || value >= 1n << 32n ? 128 : 32, value }
}

/** `24` or `255.255.255.0`; anything else gives NaN. */
function parsePrefix(text: string): number {
  if (/^\d+$/.test(text)) return Number(text)
  const mask = isIPv4(text) ? ipToNumber(text)!.toString(2).padStart(32, '0') : ''
  return /^(1*)0*$/.exec(mask || 'no mask')?.[1]?.length ?? NaN
}
