// What the readers of iptables' and nft's rules share.
import { ipToNumber } from '#lib/ip.ts'
import type { Field, Match } from '#protocol/firewall.ts'

/** A longer list, such as of banned addresses, would make the facts large. */
const MOST_VALUES = 256
const PROTOCOLS: Record<string, string> = {
  4: 'ipencap',
  ipv4: 'ipencap',
  6: 'tcp',
  17: 'udp',
  112: 'vrrp',
  carp: 'vrrp',
}

const isAddress = (text: string) => text.split(/-|\/\d+$/).every((each) => !each || ipToNumber(each) !== undefined)
const isPort = (text: string) => /^\d+(?:-\d+)?$/.test(text)
const isWord = (text: string) => /^[\w-]+$/.test(text)
const isInterface = (text: string) => /^[^\s@]+$/.test(text)
const VALID: Partial<Record<Field, (text: string) => boolean>> = {
  source: isAddress,
  destination: isAddress,
  sourcePort: isPort,
  port: isPort,
  in: isInterface,
  out: isInterface,
  mark: (text) => /^(?:0x[\da-f]+|\d+)$/.test(text),
}

/** Undefined if a value is not understood. */
export function matchOf(field: Field, given: string[], not?: boolean): Match | undefined {
  if (given.length > MOST_VALUES || !given.every(VALID[field] ?? isWord)) return undefined
  const plain = field === 'in' || field === 'out' ? given : given.map((each) => each.toLowerCase())
  const values = field === 'protocol' ? plain.map((each) => PROTOCOLS[each] ?? each) : plain
  return not ? { field, values, not } : { field, values }
}
