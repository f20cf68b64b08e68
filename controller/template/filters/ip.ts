import { isIPv4, isIPv6 } from 'node:net'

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
  if (bits === 32) return [24n, 16n, 8n, 0n].map((shift) => (value >> shift) & 255n).join('.')
  const groups = value
    .toString(16)
    .padStart(32, '0')
    .replace(/(.{4})(?!$)/g, '$1:')
  return new URL(`http://[${groups}]`).hostname.slice(1, -1)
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
  if (isIPv4(text))
    return { bits: 32, value: text.split('.').reduce((value, byte) => (value << 8n) + BigInt(byte), 0n) }
  if (/^\d+$/.test(text) && BigInt(text) < 1n << 128n)
    return { bits: BigInt(text) < 1n << 32n ? 32 : 128, value: BigInt(text) }
  if (!isIPv6(text) || text.includes('%')) return undefined
  const [head = [], tail = []] = new URL(`http://[${text}]`).hostname
    .slice(1, -1)
    .split('::')
    .map((half) => half.split(':').filter(Boolean))
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail]
  return { bits: 128, value: groups.reduce((value, group) => (value << 16n) + BigInt(`0x${group}`), 0n) }
}

/** `24` or `255.255.255.0`; anything else gives NaN. */
function parsePrefix(text: string): number {
  if (/^\d+$/.test(text)) return Number(text)
  const mask = isIPv4(text) ? parseAddress(text)!.value.toString(2).padStart(32, '0') : ''
  return /^(1*)0*$/.exec(mask || 'no mask')?.[1]?.length ?? NaN
}
