import { ipToNumber, numberToIp } from '#lib/ip.ts'

export interface Address {
  family: 4 | 6
  /** One spelling for each address: IPv6 as Go and RFC 5952 write it. */
  text: string
  bits: bigint
}

export interface Cidr {
  address: Address
  prefix: number
}

const WIDTH = { 4: 32, 6: 128 }

/** A bare address, without brackets, zone or port. As in Go, `::ffff:10.0.0.1` is the IPv4 address. */
export function parseAddress(text: string): Address | undefined {
  const bits = ipToNumber(text)
  if (bits === undefined) return undefined
  if (!text.includes(':')) return { family: 4, text, bits }
  return bits >> 32n === 0xffffn ? parseAddress(numberToIp(bits, 32)) : { family: 6, text: numberToIp(bits, 128), bits }
}

export function parseCidr(text: string): Cidr | undefined {
  const [, host = '', length] = /^(.+)\/(\d{1,3})$/.exec(text) ?? []
  const address = parseAddress(host)
  if (!address) return undefined
  const prefix = Number(length) - (address.family === 4 && host.includes(':') ? 96 : 0)
  return prefix >= 0 && prefix <= WIDTH[address.family] ? { address, prefix } : undefined
}

/** Whether the range holds an address, or the whole of another range. */
export function cidrContains(range: Cidr, inner: Address | Cidr): boolean {
  const { address, prefix } = 'prefix' in inner ? inner : { address: inner, prefix: WIDTH[inner.family] }
  if (address.family !== range.address.family || prefix < range.prefix) return false
  const hostBits = BigInt(WIDTH[address.family] - range.prefix)
  return address.bits >> hostBits === range.address.bits >> hostBits
}

/** The one after the network's own, which in the range of Services is the API's. */
export function firstAddressIn(cidr: string): string | undefined {
  const range = parseCidr(cidr)
  if (!range) return undefined
  const width = WIDTH[range.address.family]
  const hostBits = BigInt(width - range.prefix)
  return numberToIp(((range.address.bits >> hostBits) << hostBits) + 1n, width as 32 | 128)
}

export function isLoopback(address: Address): boolean {
  return address.family === 4 ? address.bits >> 24n === 127n : address.bits === 1n
}

/** The addresses among these texts, each once and in its one spelling, without those that are never a node's. */
export function nodeAddressesIn(texts: string[]): string[] {
  const addresses = texts.flatMap((text) => parseAddress(text) ?? [])
  const usable = addresses.filter((each) => each.bits !== 0n && !isLoopback(each) && !each.text.startsWith('fe80:'))
  return [...new Set(usable.map(({ text }) => text))]
}

/** Takes `host`, `host:port`, `[v6]`, `[v6]:port` and a bare IPv6 address. The host comes without brackets. */
export function splitHostPort(text: string): { host: string; port?: string } {
  const [, host = text, port] = /^\[(.*)\](?::(\d*))?$/.exec(text) ?? /^([^:]*):([^:]*)$/.exec(text) ?? []
  return port ? { host, port } : { host }
}

/** As in a URL: an IPv6 address gets brackets, with or without a port. */
export function joinHostPort(host: string, port?: string | number): string {
  return (host.includes(':') ? `[${host}]` : host) + (port === undefined ? '' : `:${port}`)
}
