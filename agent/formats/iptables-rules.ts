// Reads what iptables-save prints.
import type { Chain, Field, Hook, Match, Rule } from '#protocol/firewall.ts'
import { matchOf } from './firewall-match.ts'

interface Option {
  name: string
  values: string[]
  not: boolean
}

const FIELDS: Record<string, Field> = {
  '-s': 'source',
  '-d': 'destination',
  '--src-range': 'source',
  '--dst-range': 'destination',
  '-p': 'protocol',
  '-i': 'in',
  '-o': 'out',
  '--sport': 'sourcePort',
  '--sports': 'sourcePort',
  '--dport': 'port',
  '--dports': 'port',
  '--state': 'state',
  '--ctstate': 'state',
  '--src-type': 'sourceType',
  '--dst-type': 'destinationType',
  '--pkt-type': 'cast',
  '--mark': 'mark',
}
const MODULES = /^(?:tcp|udp|multiport|iprange|state|conntrack|addrtype|pkttype|mark|comment)$/
const ACTIONS: Record<string, Rule['action']> = {
  ACCEPT: 'accept',
  DROP: 'drop',
  REJECT: 'drop',
  RETURN: 'return',
  MARK: 'mark',
  CONNMARK: 'mark',
  NOTRACK: 'notrack',
}
/** These hand the packet to a program, which may let it pass. */
const HANDOVERS = /^(?:NFQUEUE|QUEUE|TPROXY|SYNPROXY)$/

/** The chains of one table. */
export function parseIptables(saved: string): Chain[] {
  const chains = new Map<string, Chain>()
  for (const [, name = '', policy] of saved.matchAll(/^:(\S+) (\S+)/gm)) {
    const entry = { hook: name.toLowerCase() as Hook, policy: policy === 'DROP' ? 'drop' : 'accept' } as const
    chains.set(name, { name, ...(policy === '-' ? {} : entry), rules: [] })
  }
  for (const [, name = '', text = ''] of saved.matchAll(/^-A (\S+) (.*\S)/gm))
    chains.get(name)?.rules.push(...parseRule(text, chains))
  return [...chains.values()]
}

function parseRule(text: string, chains: Map<string, Chain>): Rule[] {
  const options = optionsIn(text)
  const end = options.findIndex(({ name }) => name === '-j' || name === '-g')
  if (end < 0) return []
  const rule = { text, ...conditions(options.slice(0, end)) }
  const target = options[end]!.values[0] ?? ''
  if (chains.has(target)) return [{ ...rule, action: options[end]!.name === '-g' ? 'goto' : 'jump', target }]
  if (HANDOVERS.test(target)) return [{ ...rule, action: 'accept', unknown: `-j ${target}` }]
  const action = options.some(({ name }) => name === '--notrack') ? 'notrack' : ACTIONS[target]
  return action ? [{ ...rule, action }] : []
}

function conditions(options: Option[]): Pick<Rule, 'matches' | 'unknown'> {
  const [matches, unknown]: [Match[], string[]] = [[], []]
  let isForeign = false
  for (const option of options) {
    const { name, values, not } = option
    if (name === '-m') isForeign = !MODULES.test(values[0] ?? '')
    if (!isForeign && (name === '-m' || name === '--comment')) continue
    const match = isForeign ? undefined : matchIn(option)
    if (match) matches.push(match)
    else unknown.push(...(not ? ['!'] : []), name, ...values)
  }
  return unknown.length > 0 ? { matches, unknown: unknown.join(' ') } : { matches }
}

function matchIn({ name, values: [value = '', flags], not }: Option): Match | undefined {
  // `--syn`, which is the first packet of a connection.
  if (name === '--tcp-flags' && flags === 'SYN' && /\bACK\b/.test(value)) return matchOf('state', ['new'], not)
  const field = FIELDS[name]
  if (!field) return undefined
  const spelled = (each: string) => {
    if (field === 'in' || field === 'out') return each.replace(/\+$/, '*')
    if (field === 'mark') return each.replace(/\/.*/, '')
    return field === 'port' || field === 'sourcePort' ? each.replace(':', '-') : each
  }
  return matchOf(field, value.split(',').map(spelled), not)
}

function optionsIn(text: string): Option[] {
  const options: Option[] = []
  let not = false
  for (const word of text.match(/"(?:\\.|[^"\\])*"|\S+/g) ?? []) {
    const last = options.at(-1)
    const isComment = last?.name === '--comment' && last.values.length === 0
    if (!isComment && /^--?[a-z]/.test(word)) options.push({ name: word, values: [], not })
    else if (word !== '!') last?.values.push(word)
    not = word === '!'
  }
  return options
}
