// Reads what `nft list` prints.
import type { Chain, Field, FirewallTable, Hook, Match, Rule } from '#protocol/firewall.ts'
import { matchOf } from './firewall-match.ts'

type Sets = Map<string, string[]>

const FIELDS: [RegExp, Field][] = [
  [/^(?:meta l4proto|ip protocol|ip6 nexthdr)/, 'protocol'],
  [/^meta nfproto/, 'family'],
  [/^ip6? saddr/, 'source'],
  [/^ip6? daddr/, 'destination'],
  [/^(?:tcp|udp|th) sport/, 'sourcePort'],
  [/^(?:tcp|udp|th) dport/, 'port'],
  [/^(?:meta )?iif(?:name)?\b/, 'in'],
  [/^(?:meta )?oif(?:name)?\b/, 'out'],
  [/^ct (?:state|status(?= (?:!= )?[sd]nat(?: |$)))/, 'state'],
  [/^fib saddr type/, 'sourceType'],
  [/^fib daddr type/, 'destinationType'],
  [/^(?:meta )?pkttype/, 'cast'],
  [/^meta mark(?: & 0x\w+)?/, 'mark'],
]
const SELECTORS = FIELDS.map(([{ source }]) => source.slice(1)).join('|')
/** Not a field of a concatenation, since those count only together. */
const COMPARISON = new RegExp(`(?<=^|[^.] )(${SELECTORS}) (?!\\. |vmap )(?:([!=]=) )?(\\{[^}]*\\}|"[^"]*"|\\S+)`, 'g')
/** A rule that looks at a protocol's header is for that protocol alone. */
const HEADER = /(?<=^| )(ip6?|tcp|udp|sctp|icmp|icmpv6|igmp) (?=[sd]addr|[sd]port|protocol|nexthdr|flags|type)/g
const IMPLIED: Record<string, Match> = {
  ip: { field: 'family', values: ['ipv4'] },
  ip6: { field: 'family', values: ['ipv6'] },
}
const SIDE_EFFECTS =
  /(?<=^| )(?:comment "[^"]*"|counter(?: packets \d+ bytes \d+| name \S+)?|log(?: prefix "[^"]*"| (?:level|group|flags) \S+)*)(?= |$)/g
const VERDICT = /(?:^| )(?:(accept|drop|return|notrack)|(reject)(?: with .*)?|(jump|goto) (\S+)|meta (mark) set \S+)$/

/** The tables in which packets are filtered, with the chains by which they enter. */
export function parseNftTables(listed: string): Omit<FirewallTable, 'tool'>[] {
  return [...listed.matchAll(/^table (ip6?|inet) (\S+) \{.*\n([^]*?)^\}/gm)].flatMap(
    ([, family, name = '', body = '']) => {
      if (/^\tflags .*\bdormant/m.test(body)) return []
      const blocks = (kind: string) => [...body.matchAll(new RegExp(`^\\t${kind} (\\S+) \\{.*\\n([^]*?)^\\t\\}`, 'gm'))]
      const sets: Sets = new Map(blocks('set').flatMap(([, set, text = '']) => elementsOf(`@${set}`, text)))
      const chains = blocks('chain').map(([, chain = '', text = '']) => parseChain(chain, text, sets))
      return chains.some(({ hook }) => hook) ? { family: family as FirewallTable['family'], name, chains } : []
    },
  )
}

/** What a dynamic set holds changes from one packet to the next. */
function elementsOf(name: string, text: string): [string, string[]][] {
  return /\bdynamic\b/.test(text) ? [] : [[name, itemsOf(/elements = (\{[^}]*\})/.exec(text)?.[1] ?? '')]]
}

function parseChain(name: string, text: string, sets: Sets): Chain {
  const [, hook, policy] = /^\s*type (?:filter|route) hook (\w+) .*policy (\w+);/m.exec(text) ?? []
  const rules = text.split('\n').flatMap((line) => {
    const [, rule = '', handle] = /^\s*(.*?)(?: # handle (\d+))?$/.exec(line)!
    const shown = rule.replace(/ packets \d+ bytes \d+/, '')
    const statements = rule.replace(SIDE_EFFECTS, '').replace(/ +/g, ' ').trim()
    return withoutMap(statements).flatMap((each) => {
      const parsed = parseRule(each, sets)
      return parsed ? { text: shown, handle: handle ? Number(handle) : undefined, ...parsed } : []
    })
  })
  return hook ? { name, hook: hook as Hook, policy: policy as Chain['policy'], rules } : { name, rules }
}

/** A map of verdicts is a rule for each entry. One that has a name may accept whatever it is asked. */
function withoutMap(rule: string): string[] {
  const [, selector, entries] = /^(.*) vmap \{ (.*) \}$/.exec(rule) ?? []
  if (entries) return entries.split(', ').map((entry) => `${selector} ${entry.replace(' : ', ' ')}`)
  return [/(?:^| )(?:vmap|queue|tproxy|xt target)\b/.test(rule) ? `${rule} accept` : rule]
}

function parseRule(rule: string, sets: Sets): Omit<Rule, 'text'> | undefined {
  const verdict = VERDICT.exec(rule)
  if (!verdict) return undefined
  const [, plain, reject, jump, target, mark] = verdict
  const action = (reject ? 'drop' : (plain ?? jump ?? mark)) as Rule['action']
  const conditions = rule.slice(0, verdict.index)
  const matches = [...conditions.matchAll(HEADER)].map(
    ([, header = '']): Match => IMPLIED[header] ?? { field: 'protocol', values: [header] },
  )
  const understand = (whole: string, selector: string, operator: string | undefined, value: string) => {
    const field = FIELDS.find(([pattern]) => pattern.test(`${selector} ${value}`))![1]
    const values = value.startsWith('@') ? (sets.get(value) ?? [value]) : itemsOf(value)
    const match = matchOf(field, field === 'cast' ? values.map(castOf) : values, operator === '!=')
    if (match) matches.push(match)
    return match ? '' : whole
  }
  const unknown = inPlainForm(conditions).replace(COMPARISON, understand).trim()
  return { matches, unknown: unknown || undefined, action, target }
}

/** SYN without ACK is the first packet of a connection. */
function inPlainForm(conditions: string): string {
  return conditions.replace(/tcp flags (!= )?syn \/ \S*ack\S*/, 'ct state $1new').replace('ct state ! ', 'ct state != ')
}

function itemsOf(value: string): string[] {
  return value
    .replace(/[{}"]/g, '')
    .split(',')
    .flatMap((item) => item.trim() || [])
}

function castOf(type: string): string {
  return type === 'host' ? 'unicast' : type
}
