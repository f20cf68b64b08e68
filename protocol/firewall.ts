// A host's firewall, in one form for iptables and nftables, as far as it decides whether a packet passes.

export interface FirewallTable {
  /** The program that edits it, such as `iptables-legacy`, `ip6tables` or `nft`. */
  tool: string
  /** `inet` is for both IPv4 and IPv6. */
  family: 'ip' | 'ip6' | 'inet'
  name: string
  chains: Chain[]
}

export type Hook = 'prerouting' | 'input' | 'forward' | 'output' | 'postrouting'

export interface Chain {
  name: string
  /** Packets enter the table here. */
  hook?: Hook
  policy?: 'accept' | 'drop'
  /** Without those that only count or log. */
  rules: Rule[]
}

export interface Rule {
  /** As its tool lists it, without the chain. */
  text: string
  /** The number by which nft knows it. */
  handle?: number
  matches: Match[]
  /** The part that is not understood. It may or may not apply, then. */
  unknown?: string
  /** To reject is to drop. */
  action: 'accept' | 'drop' | 'return' | 'jump' | 'goto' | 'mark' | 'notrack'
  /** The chain of a jump or a goto. */
  target?: string
}

export interface Match {
  field: Field
  /** Any of them. Addresses and ports may be ranges, as `A-B`, and an interface's name may end in `*`. */
  values: string[]
  not?: boolean
}

export type Field =
  | 'family'
  | 'protocol'
  | 'source'
  | 'destination'
  | 'sourcePort'
  | 'port'
  | 'in'
  | 'out'
  | 'state'
  | 'sourceType'
  | 'destinationType'
  | 'cast'
  | 'mark'
