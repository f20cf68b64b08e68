// Names the rule that blocks, and the commands that let the packets pass. A firewall is its owner's, so doctor runs none.
import { groupBy, shellQuote, unique } from '#lib/data.ts'
import { isInRange } from '#lib/ip.ts'
import type { FirewallTable, Rule } from '#protocol/firewall.ts'
import { subnetOf } from '../network/fleet.ts'
import type { Obstacle } from './flows.ts'
import type { Packet } from './walk.ts'

/** What to let pass. Without a protocol it is everything. */
export type Opening = Partial<Pick<Packet, 'protocol' | 'source' | 'destination' | 'port'>> & { isAnswer?: boolean }

const NUMBERS: Record<string, string> = { vrrp: '112', ipencap: '4' }
/** For more hosts than these, the port is opened to their subnet, or else to all. */
const MOST_NAMED = 3

export function describe({ table, chain, rule, doubt, node, packet }: Obstacle): string[] {
  const place =
    table.tool === 'nft' ? `nft's table ${table.family} ${table.name}` : `${table.tool}, table ${table.name}`
  const shown =
    table.tool === 'nft' ? `\`${rule?.text}\` in the chain ${chain.name}` : `\`-A ${chain.name} ${rule?.text}\``
  const what = packet.state === 'established' && packet.protocol === 'tcp' ? 'all but its first packet' : 'it'
  const cause = rule
    ? `the rule ${shown} blocks ${what}`
    : `no rule accepts ${what}, and the policy of ${chain.name} is DROP`
  return [
    `on ${node.host}, ${cause} (${[managerOf(table), place].filter(Boolean).join(', by ')})`,
    ...(doubt ? [`that is not certain, since doctor cannot judge this part of the rules: ${doubt}`] : []),
  ]
}

/** The obstacles are all one rule of one host. */
function openingsFor(obstacles: Obstacle[]): Opening[] {
  if (obstacles.every(({ packet }) => packet.state === 'established')) return [{ isAnswer: true }]
  const requests = obstacles.filter(({ packet }) => packet.state !== 'established')
  return groupBy(requests, ({ packet }) => `${packet.protocol} ${packet.port}`).flatMap((same) => {
    const { node, way, packet } = same[0]!
    const end = way === 'in' ? 'source' : 'destination'
    const others = unique(same.map((each) => each.packet[end]))
    const subnet = node.ports?.interfaces.map(subnetOf).find((range) => others.every((each) => isInRange(each, range)))
    const named = others.length > MOST_NAMED ? [subnet] : others
    return named.map((address) => ({ protocol: packet.protocol, port: packet.port, [end]: address }))
  })
}

export function adviceFor(obstacles: Obstacle[], openings = openingsFor(obstacles)): string {
  const obstacle = obstacles[0]!
  const { table, rule, node } = obstacle
  const manager = isManaged(obstacle) ? managerOf(table) : undefined
  const listed = (commands: string[][]) =>
    unique(commands.map((words) => `\`${words.map(shellQuote).join(' ')}\``)).join(' and ')
  const run = `To let it pass, run this on ${node.host}:`
  if (manager === 'ufw') return `${run} ${listed(openings.map((each) => inUfw(obstacle, each)))}.`
  if (manager === 'firewalld') {
    if (obstacle.chain.name.endsWith('_deny'))
      return `It comes from a rich rule on ${node.host}. Find that with \`firewall-cmd --list-all-zones\`, and remove it with \`--remove-rich-rule\`.`
    return `${run} ${listed(openings.map((each) => inFirewalld(obstacle, each)))}. Repeat it with --permanent, so that it lasts.`
  }
  const allow = listed(openings.map((each) => (table.tool === 'nft' ? inNft : inIptables)(obstacle, each)))
  const remove =
    rule && isAimed(rule) ? ` If the rule is a mistake, remove it instead: ${listed([removal(obstacle, rule)])}.` : ''
  return `${run} ${allow}.${remove} Make the same change in whatever sets the rules at boot.`
}

function managerOf({ name, chains }: FirewallTable): 'ufw' | 'firewalld' | undefined {
  if (name === 'firewalld' || chains.some((chain) => chain.name === 'INPUT_ZONES')) return 'firewalld'
  return chains.some((chain) => chain.name.startsWith('ufw')) ? 'ufw' : undefined
}

/** A rule that somebody has put beside the manager's own is out of its reach. */
function isManaged({ table, path, rule, way }: Obstacle): boolean {
  if (managerOf(table) === 'firewalld' && way === 'out') return false
  const [, second] = path
  return second ? /^ufw|^filter_|_ZONES/.test(second.name) : !rule || rule.matches.length === 0
}

/** It is about a port, a protocol or a host, unlike one that drops whatever is left. */
function isAimed({ matches }: Rule): boolean {
  return matches.some(({ field, values, not }) =>
    field === 'protocol' ? values.some((each) => each in NUMBERS) : !not && /port|^source$|^destination$/i.test(field),
  )
}

function inUfw({ way }: Obstacle, { protocol = '', source = 'any', destination = 'any', port }: Opening): string[] {
  const words = ['ufw', ...(way === 'through' ? ['route'] : []), 'prepend', 'allow', ...(way === 'out' ? ['out'] : [])]
  return [...words, 'from', source, 'to', destination, ...(port ? ['port', String(port), 'proto', protocol] : [])]
}

function inFirewalld({ path, way }: Obstacle, { protocol = '', source, destination, port }: Opening): string[] {
  if (way === 'through') return ['firewall-cmd', '--zone=trusted', `--add-source=${source ?? destination}`]
  const zone = path.flatMap(({ name }) => /^(?:filter_)?IN_(?!policy_)(.+)$/.exec(name)?.[1] ?? [])[0]
  const what = port ? `port port=${port} protocol=${protocol}` : `protocol value=${NUMBERS[protocol]}`
  const from = source ? `family=${source.includes(':') ? 'ipv6' : 'ipv4'} source address=${source} ` : ''
  return ['firewall-cmd', ...(zone ? [`--zone=${zone}`] : []), `--add-rich-rule=rule ${from}${what} accept`]
}

function inIptables(obstacle: Obstacle, { protocol, source, destination, port, isAnswer }: Opening): string[] {
  const options = {
    '-s': source,
    '-d': destination,
    '-p': protocol && (NUMBERS[protocol] ?? protocol),
    '--dport': port,
  }
  const matches = isAnswer ? ['-m', 'conntrack', '--ctstate', 'ESTABLISHED'] : wordsOf(options)
  return [...iptables(obstacle.table), '-I', obstacle.path[0]!.name, ...matches, '-j', 'ACCEPT']
}

function inNft(
  { table, path, packet }: Obstacle,
  { protocol, source, destination, port, isAnswer }: Opening,
): string[] {
  const ip = packet.destination.includes(':') ? 'ip6' : 'ip'
  const what = port ? { [`${protocol} dport`]: port } : { 'meta l4proto': NUMBERS[protocol ?? ''] }
  const matches = isAnswer
    ? { 'ct state': 'established' }
    : { [`${ip} saddr`]: source, [`${ip} daddr`]: destination, ...what }
  return ['nft', 'insert', 'rule', table.family, table.name, path[0]!.name, ...wordsOf(matches), 'accept']
}

function removal({ table, chain }: Obstacle, { text, handle }: Rule): string[] {
  if (table.tool === 'nft')
    return ['nft', 'delete', 'rule', table.family, table.name, chain.name, 'handle', String(handle)]
  const words = text
    .match(/"(?:\\.|[^"\\])*"|\S+/g)!
    .map((word) => word.replace(/^"(.*)"$/, '$1').replace(/\\(.)/g, '$1'))
  return [...iptables(table), '-D', chain.name, ...words]
}

function iptables({ tool, name }: FirewallTable): string[] {
  return name === 'filter' ? [tool] : [tool, '-t', name]
}

function wordsOf(options: Record<string, string | number | undefined>): string[] {
  return Object.entries(options).flatMap(([name, value]) => (value ? [...name.split(' '), String(value)] : []))
}
