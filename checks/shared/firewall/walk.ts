// Takes a packet through a host's rules as the kernel would.
import { isInRange } from '#lib/ip.ts'
import type { Chain, Field, FirewallTable, Hook, Match, Rule } from '#protocol/firewall.ts'

export interface Packet {
  protocol: string
  source: string
  destination: string
  sourcePort?: number
  port?: number
  state: 'new' | 'established' | 'untracked'
  /** The interfaces by which it comes and goes. Absent where that is not known. */
  in?: string
  out?: string
}

export type Way = 'in' | 'out' | 'through'

/** What stops a packet. Without a rule it is the chain's policy. */
export interface Block {
  table: FirewallTable
  chain: Chain
  rule?: Rule
  /** The chains that led there, from the first to its own. */
  path: Chain[]
  /** What was not understood, if the packet may pass after all. */
  doubt?: string
}

/** A packet on its way. Rules may have changed its state, or given it a mark. */
type Walked = Packet & { way: Way; mayBeMarked?: boolean }
type Verdict = Omit<Block, 'table'> & { drops: boolean }

const HOOKS: Record<Way, Hook[]> = {
  in: ['prerouting', 'input'],
  out: ['output', 'postrouting'],
  through: ['prerouting', 'forward', 'postrouting'],
}

/** Every table has a say: what one accepts, the next may still drop. A certain block counts before a doubtful one. */
export function findBlock(tables: FirewallTable[], packet: Packet, way: Way): Block | undefined {
  const walked: Walked = { ...packet, way }
  const family = packet.destination.includes(':') ? 'ip6' : 'ip'
  const own = tables.filter((table) => table.family === family || table.family === 'inet')
  const blocks = HOOKS[way].flatMap((hook) =>
    own.flatMap((table) =>
      table.chains.flatMap((chain) => (chain.hook === hook ? (blockFrom(chain, table, walked) ?? []) : [])),
    ),
  )
  return blocks.find(({ doubt }) => !doubt) ?? blocks[0]
}

function blockFrom(chain: Chain, table: FirewallTable, packet: Walked): Block | undefined {
  const verdicts = [...walk([chain], table, packet)]
  if (verdicts.every(({ doubt }) => doubt)) verdicts.push({ chain, path: [chain], drops: chain.policy === 'drop' })
  const last = verdicts.at(-1)!
  const found = last.drops ? last : verdicts.find(({ drops }) => drops)
  if (!found) return undefined
  const { drops, ...block } = found
  return { ...block, table, doubt: found.doubt ?? verdicts.find((each) => !each.drops)?.doubt }
}

/** Each verdict that the packet may meet in the last chain of the path, up to the first that is beyond doubt. */
function* walk(path: Chain[], table: FirewallTable, packet: Walked): Generator<Verdict> {
  const chain = path.at(-1)!
  let mayHaveLeft: string | undefined
  for (const rule of chain.rules) {
    const results = rule.matches.map((match) => fits(match, packet))
    if (results.includes(false)) continue
    const doubt = rule.unknown ?? (results.includes(undefined) ? rule.text : undefined)
    const { action } = rule
    if (action === 'mark' || rule.unknown) packet.mayBeMarked = true
    if (action === 'notrack' && !doubt) packet.state = 'untracked'
    const next = table.chains.find((each) => each.name === rule.target && !path.includes(each))
    const own = action === 'accept' || action === 'drop' ? [{ chain, rule, path, drops: action === 'drop' }] : []
    for (const verdict of next ? walk([...path, next], table, packet) : (own as Verdict[])) {
      yield { ...verdict, doubt: doubt ?? verdict.doubt ?? mayHaveLeft }
      if (!doubt && !verdict.doubt) return
    }
    if (action !== 'return' && action !== 'goto') continue
    if (!doubt) return
    mayHaveLeft ??= doubt
  }
}

/** Undefined where it cannot be known. */
function fits({ field, values, not = false }: Match, packet: Walked): boolean | undefined {
  const actual = valueOf(field, packet)
  return actual === undefined ? undefined : values.some((value) => covers(field, value, actual)) !== not
}

function valueOf(field: Field, packet: Walked): string | number | undefined {
  const { destination, way } = packet
  const isMulticast = isInRange(destination, '224.0.0.0/4') || isInRange(destination, 'ff00::/8')
  const isOwn = (end: Way) => way === end || (packet.in ?? packet.out) === 'lo'
  switch (field) {
    case 'family':
      return destination.includes(':') ? 'ipv6' : 'ipv4'
    case 'sourceType':
      return isOwn('out') ? 'local' : 'unicast'
    case 'destinationType':
      return isMulticast ? 'multicast' : isOwn('in') ? 'local' : 'unicast'
    case 'cast':
      return isMulticast ? 'multicast' : 'unicast'
    case 'mark':
      return packet.mayBeMarked ? undefined : 0
    case 'in':
      return way === 'out' ? '' : packet.in
    case 'out':
      return way === 'in' ? '' : packet.out
    default:
      return packet[field]
  }
}

function covers(field: Field, value: string, actual: string | number): boolean {
  if (typeof actual === 'number') {
    const [first, last = first] = value.split('-').map(Number)
    return actual >= first! && actual <= last!
  }
  if (field === 'source' || field === 'destination') return isInRange(actual, value)
  return value.endsWith('*') ? actual.startsWith(value.slice(0, -1)) : value === actual
}
