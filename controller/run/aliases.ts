// Which Node and which etcd member belong to a host that cannot be asked.
import { isIP } from 'node:net'
import type { Member } from '#protocol/health.ts'
import type { ListedNode } from '#protocol/topology.ts'
import { targetOf } from '../agents/pool.ts'
import { resolveEndpoint } from '../transport/config/endpoint.ts'
import type { Run } from './executor/state.ts'
import { hostScope } from './executor/variables.ts'

const ADDRESS_VARIABLES = ['node_ip', 'ip', 'ip6']
export const LOOPBACK = /^(?:localhost$|127\.|::1$)/

/** The names and addresses that the inventory and ssh_config give a host. */
export function aliasesOf({ inventory, settings }: Pick<Run, 'inventory' | 'settings'>, host: string): string[] {
  const scope = hostScope({ inventory, settings }, host)
  const { address } = resolveEndpoint(targetOf(host, scope, settings))
  const given = ADDRESS_VARIABLES.flatMap((name) => String(scope.get(name) ?? '').match(/[^\s,]+/g) ?? [])
  // A tunnel's end says nothing of the host behind it.
  return [...new Set([host, address, ...given])].filter((alias) => !LOOPBACK.test(alias))
}

export function nodesKnownAs<Node extends Pick<ListedNode, 'name' | 'addresses'>>(
  aliases: string[],
  nodes: Node[],
): Node[] {
  return nodes.filter(({ name, addresses }) => overlap(aliases, [name, ...addresses]))
}

export function membersKnownAs(aliases: string[], members: Member[]): Member[] {
  return members.filter(({ name, peerUrls }) => overlap(aliases, [name, ...peerUrls.map(hostIn)]))
}

export function overlap(these: string[], those: string[]): boolean {
  return these.some((one) => those.some((other) => isSameHost(one, other)))
}

/** Of a URL, or of `host:port`. */
export function hostIn(place: string): string {
  const [, bracketed, plain] = /^(?:\w+:\/\/)?(?:\[(.*?)\]|([^:/]*))/.exec(place)!
  return bracketed ?? plain!
}

/** A name without a domain stands for that name in any domain. */
function isSameHost(one: string, other: string): boolean {
  if (isIP(one) || isIP(other)) return canonical(one) === canonical(other)
  const [a, b] = [`${one.toLowerCase()}.`, `${other.toLowerCase()}.`]
  return a === b || (!one.includes('.') && b.startsWith(a)) || (!other.includes('.') && a.startsWith(b))
}

function canonical(address: string): string {
  return isIP(address) === 6 ? new URL(`http://[${address.replace(/%.*/, '')}]`).hostname : address
}
