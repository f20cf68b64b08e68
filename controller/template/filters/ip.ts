// The arithmetic of networks, for the address filters.
import { isIPv4 } from 'node:net'
import { ipToNumber, numberToIp } from '#lib/ip.ts'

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
