import { isIPv4, isIPv6 } from 'node:net'

/** Only the strict spellings count: no leading zeros, short forms, hex or zones. */
export function ipToNumber(text: string): bigint | undefined {
  if (isIPv4(text)) return text.split('.').reduce((value, byte) => (value << 8n) | BigInt(byte), 0n)
  if (!isIPv6(text) || text.includes('%')) return undefined
  const halves = shortest(text).split('::')
  const [head = [], tail = []] = halves.map((half) => half.split(':').filter(Boolean))
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail]
  return groups.reduce((value, group) => (value << 16n) | BigInt(`0x${group}`), 0n)
}

/** IPv6 is written as RFC 5952 says. */
export function numberToIp(value: bigint, width: 32 | 128): string {
  if (width === 32) return [24n, 16n, 8n, 0n].map((shift) => (value >> shift) & 255n).join('.')
  const digits = value.toString(16).padStart(32, '0')
  return shortest(digits.replace(/.{4}(?!$)/g, '$&:'))
}

/** The range is an address, `ADDRESS/PREFIX` or `FIRST-LAST`. It holds no address of the other family. */
export function isInRange(address: string, range: string): boolean {
  const [ends = '', prefix] = range.split('/')
  const [value, first, last = first] = [address, ...ends.split('-')].map(ipToNumber)
  if (value === undefined || first === undefined || address.includes(':') !== range.includes(':')) return false
  const hostBits = prefix ? BigInt((address.includes(':') ? 128 : 32) - Number(prefix)) : 0n
  return value >> hostBits >= first >> hostBits && value >> hostBits <= last! >> hostBits
}

function shortest(ipv6: string): string {
  return new URL(`http://[${ipv6}]`).hostname.slice(1, -1)
}
