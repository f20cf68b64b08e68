import { randomBytes } from 'node:crypto'
import type { Action } from '#controller/run/executor/action.ts'
import { refuse } from '#lib/errors.ts'
import { hasApiServer, isUnderWay, STAGES } from '../mapping.ts'
import type { AddressMapping, AddressPair, ClusterAddresses, NodeAddresses } from '../mapping.ts'
import { layoutWarnings, refuseEndpointMove, refuseUnknownLayout, strandedHosts } from './layout.ts'
import type * as specs from './spec.ts'

/** A pair is `weak` if only /etc/hosts or an annotation suggests it. Any other claim on its old address wins. */
type Claim = AddressPair & { weak?: boolean }

export const addressMapping: Action<typeof specs.addressMapping> = (args) => {
  const { nodes, in_cluster = {}, endpoint, extends: begun } = args
  refuseShared(
    nodes.map(({ name }) => [name, name]),
    (name) => `Two hosts are both the node ${name}`,
    'List each machine once.',
  )
  refuseShared(
    nodes.flatMap(({ name, wanted }) => wanted.map((address): [string, string] => [address, name])),
    (address, names) => `${names} are both to have ${address}`,
    'Give each host its own address in the inventory.',
  )
  const adopted = begun ?? unfinishedMapping(nodes)
  const carried = (adopted?.pairs ?? []).map((pair) => retarget(pair, nodes))
  const fresh = nodes.filter(({ name }) => !carried.some(({ node }) => node === name))
  const claims = fresh.flatMap((node) => claimsOf(node, in_cluster[node.name]))
  const pairs = [...carried, ...settleClaims(claims, carried, nodes)]
  const movedAgain = adopted !== undefined && carried.some((pair, index) => pair.to !== adopted.pairs[index]!.to)
  const members = (list: AddressPair[]) => list.filter(({ peerPort }) => peerPort).length
  const kept = adopted && !movedAgain && members(pairs) === members(adopted.pairs) ? adopted : undefined
  refuseUnknownLayout(pairs, nodes)
  if (endpoint) refuseEndpointMove(nodes)

  const mapping: AddressMapping = {
    id: adopted && !movedAgain ? adopted.id : newId(),
    earlier: [...(adopted?.earlier ?? []), ...(movedAgain ? [{ id: adopted.id, pairs: adopted.pairs }] : [])],
    stage: 'begun',
    ...etcdNeeds(pairs, nodes),
    ...kept,
    pairs,
    endpoint:
      adopted?.endpoint && (!endpoint || endpoint === adopted.endpoint.to)
        ? adopted.endpoint
        : endpointMove(endpoint, pairs, nodes),
  }
  if (movedAgain && adopted.bridge && adopted.stage === 'spare-port') {
    refuse(
      "An earlier move was interrupted while etcd's members were changing places, and the nodes have moved again",
      `Give them these addresses and finish that move first: ${adopted.pairs.map(({ node, to }) => `${node} ${to}`).join(', ')}.`,
    )
  }
  const added = pairs.slice(begun?.pairs.length ?? 0)
  const lines = added.map(({ node, from, to }) => `${node}: ${from} → ${to}`)
  if (mapping.endpoint && !begun) lines.push(`the endpoint: ${mapping.endpoint.from} → ${mapping.endpoint.to}`)
  if (adopted && !begun) lines.unshift(`Carrying on with the unfinished mapping ${adopted.id}`)
  return {
    result: { mapping, under_way: isUnderWay(mapping), stranded: strandedHosts(pairs, nodes) },
    message: lines.join('\n') || (begun ? undefined : 'No address has changed.'),
    warnings: [
      ...added
        .filter(({ lost }) => !lost && !nodes.some(({ setting }) => setting))
        .map(({ node, from }) => `${node} still holds ${from}. If it is to keep that address, set node_ip to it.`),
      ...(begun?.pairs.length ? [] : layoutWarnings(pairs, nodes)),
    ],
  }
}

/** The latest one, as far as it got on any host that has not seen it finished. */
function unfinishedMapping(nodes: NodeAddresses[]): AddressMapping | undefined {
  const saved = nodes.flatMap((node) => node.saved ?? [])
  const ids = saved.map(({ id }) => id)
  const latest = ids.sort().at(-1)
  const copies = saved.filter(({ id, stage }) => id === latest && stage !== 'finished')
  const progress = ({ stage, pairs }: AddressMapping) => pairs.length * STAGES.length + STAGES.indexOf(stage)
  return copies.sort((a, b) => progress(b) - progress(a))[0]
}

function retarget(saved: AddressPair, nodes: NodeAddresses[]): AddressPair {
  const node = nodes.find(({ name }) => name === saved.node)
  // An earlier version knew of no member but a static pod.
  const pair = node?.peer?.address === saved.from ? { ...saved, peerPort: node.peer.port } : saved
  const to = node?.wanted.find((address) => sameFamily(address, pair.from)) ?? pair.to
  if (to === pair.to) return pair
  // An address that could not be set was never the node's.
  const had = node!.held?.includes(pair.from) && !node!.recorded.includes(pair.to) ? pair.from : pair.to
  return { ...pair, to, lost: !node!.held?.includes(had) }
}

function claimsOf(node: NodeAddresses, cluster: ClusterAddresses | undefined): Claim[] {
  const { name, wanted, previous, recorded, saved } = node
  const isLost = (address: string) => !node.held?.includes(address)
  const claims = wanted.flatMap((to): Claim[] => {
    const ofFamily = (addresses: string[] = []) => addresses.filter((address) => sameFamily(address, to))
    const claim = (from: string): Claim => {
      const peerPort = node.peer?.address === from ? node.peer.port : undefined
      return { node: name, from, to, controlPlane: node.control_plane, peerPort, lost: isLost(from) }
    }
    // previous_ip stays in the inventory after the move, and a swap that is applied again undoes itself.
    const done = (from: string) =>
      saved?.pairs.some((pair) => pair.node === name && pair.from === from && pair.to === to)
    const given = ofFamily(previous).filter((from) => from !== to && !done(from))
    if (given.length > 0) return given.map((from) => ({ ...claim(from), weak: ofFamily(recorded)[0] === to }))
    const internal = ofFamily(cluster?.internal)
    const [main, ...others] = ofFamily(recorded).length > 0 ? ofFamily(recorded) : internal.includes(to) ? [] : internal
    const firm = [...(main && main !== to ? [main] : []), ...others.filter(isLost)]
    if (main) return [...new Set(firm)].filter((from) => from !== to).map(claim)
    const hints = ofFamily([...node.hinted, ...(cluster?.hinted ?? [])])
    const hinted = hints.find((from) => from !== to && isLost(from))
    return hinted ? [{ ...claim(hinted), weak: true }] : []
  })
  const orphan =
    node.held && recorded.find((address) => isLost(address) && !claims.some(({ from }) => from === address))
  if (orphan) {
    refuse(
      `${name} no longer holds ${orphan}, which its files name, and the inventory gives nothing to put in its place`,
      previous.length > 0
        ? `Correct its previous_ip, or leave that out.`
        : `Set node_ip for it to one of its addresses, or one of each family: it holds ${node.held!.join(', ')}.`,
    )
  }
  return claims
}

function settleClaims(claims: Claim[], carried: AddressPair[], nodes: NodeAddresses[]): AddressPair[] {
  const firm = [...carried, ...claims.filter(({ weak }) => !weak)]
  const moving = new Set([...firm, ...claims.filter(({ controlPlane }) => !controlPlane)].map(({ node }) => node))
  const taken = new Set([
    ...firm.map(({ from }) => from),
    ...nodes.flatMap(({ name, wanted }) => (moving.has(name) ? [] : wanted)),
  ])
  const settled = claims.filter(({ weak, from }) => !weak || !taken.has(from)).map(({ weak: _, ...pair }) => pair)
  refuseShared(
    [...carried, ...settled].map(({ from, node }) => [from, node]),
    (address, names) => `${names} both seem to have had ${address}`,
    'Set previous_ip for each of them.',
  )
  return settled
}

/** A moved member rejoins through any member that stayed, unless it has taken the address of another. */
function etcdNeeds(pairs: AddressPair[], nodes: NodeAddresses[]): Pick<AddressMapping, 'bridge' | 'takeover'> {
  const stranded = pairs.filter(({ peerPort, lost }) => peerPort && lost)
  const takeover = stranded.some(({ to, node }) => stranded.some((other) => other.from === to && other.node !== node))
  return {
    takeover,
    bridge: takeover || (stranded.length > 1 && stranded.length === nodes.filter(({ peer }) => peer).length),
  }
}

function endpointMove(to: string | undefined, pairs: AddressPair[], nodes: NodeAddresses[]) {
  const old = (nodes.find(hasApiServer) ?? nodes.find((node) => node.endpoint))?.endpoint
  const [, host = '', port] = /^\[?(.*?)\]?:(\d+)$/.exec(old ?? '') ?? []
  const moved = pairs.find(({ from }) => from === host)?.to
  const from = moved ? `${moved.includes(':') ? `[${moved}]` : moved}:${port}` : old
  return to && from && from !== to ? { from, to } : undefined
}

/** Each entry is a key and the node that claims it. */
function refuseShared(entries: [string, string][], say: (key: string, names: string) => string, hint: string): void {
  const owners = new Map<string, string>()
  for (const [key, name] of entries) {
    if (owners.has(key)) refuse(say(key, `${owners.get(key)} and ${name}`), hint)
    owners.set(key, name)
  }
}

function sameFamily(a: string, b: string): boolean {
  return a.includes(':') === b.includes(':')
}

/** Sorts by time. */
function newId(): string {
  return `${new Date().toISOString().replace(/\D/g, '')}-${randomBytes(2).toString('hex')}`
}
