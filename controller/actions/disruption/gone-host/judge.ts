// Whether a host that does not answer may be taken out of the cluster, and what that leaves to the operator.
import { NodemendError } from '../../../../protocol/errors.ts'
import type { Member } from '../../../../protocol/health.ts'
import type { ListedNode, Roster } from '../../../../protocol/reset.ts'
import type { HostTopology } from '../../../../protocol/topology.ts'
import { membersKnownAs, nodesKnownAs, overlap } from '../../../topology/aliases.ts'

export interface GoneHost {
  /** Its name in the inventory. */
  host: string
  aliases: string[]
  /** The name of its Node, if the operator has given one. */
  node?: string
}

/** The rest of the inventory. */
export interface Others {
  answering: [host: string, topology: HostTopology][]
  silent: string[]
  /** Those that this run removes too. */
  alsoGone: GoneHost[]
}

/** What the cluster has of the host. */
export interface Match {
  node?: ListedNode
  member?: Member
  /** The host's own and its Node's. */
  aliases: string[]
}

export function matchHost(gone: GoneHost, roster: Roster, others: Others): Match {
  const { host } = gone
  const nodes = nodesOf(gone, roster)
  if (nodes.length > 1) {
    refuse(
      `${host} could be any of the Nodes ${nodes.map(({ name }) => name).join(', ')}, by its name or its address`,
      'Correct the inventory, or name its Node with `-e gone_node=NAME`.',
    )
  }
  const [node] = nodes
  const owner = node && ownerOf(node, gone, others)
  if (owner) {
    refuse(
      `${host} matches the Node ${node.name}, but so does the host ${owner}`,
      "Correct the inventory, or name this host's Node with `-e gone_node=NAME`.",
    )
  }
  const aliases = withAliasesOf(nodes, gone, others)
  const members = membersKnownAs(aliases, roster.members[0]!)
  const isAnothers = ({ name }: Member) => roster.nodes.some((each) => each !== node && each.name === name)
  if (members.length > 1 || members.some(isAnothers)) {
    refuse(
      `There is no telling which etcd member is ${host}'s: its name or address matches ${members.map(describe).join(' and ')}`,
      'Correct the inventory, or remove the member with `etcdctl member remove` and run again.',
    )
  }
  return { node, member: members[0], aliases }
}

export function refuseSignsOfLife(host: string, { node, member }: Match): void {
  if (node?.ready?.status === 'True') {
    refuse(
      `${host} is not gone: its Node ${node.name} is Ready`,
      'Mend the way to the host. If it has only just died, run again in a minute, when the cluster has noticed.',
    )
  }
  if (node?.ready?.status === 'False') {
    refuse(
      `${host} is not gone: the kubelet of ${node.name} still reports (${node.ready.message})`,
      'Mend the way to the host, or switch it off and run again in a minute.',
    )
  }
  if (member?.health === true)
    refuse(`${host} is not gone: its etcd member ${describe(member)} is healthy`, 'Mend the way to the host.')
}

/** The quorum gate. Gives the ids of the members that this run removes. */
export function requireSpareMember(host: string, member: Member, roster: Roster, others: Others): string[] {
  const members = roster.members[0]!
  const ofOthers = others.alsoGone.flatMap((gone) =>
    membersKnownAs(withAliasesOf(nodesOf(gone, roster), gone, others), members),
  )
  const leaving = [member, ...ofOthers.filter((each) => each !== member && each.health !== true)]
  const staying = members.filter((each) => !leaving.includes(each))
  const ailing = staying.find(({ health }) => health !== true)
  if (ailing) {
    refuse(
      `etcd cannot spare ${host}: member ${describe(ailing)} is not healthy (${ailing.health})`,
      'Mend that member first. If its host is gone too, name both in --limit.',
    )
  }
  const [all, left] = [votersIn(members), votersIn(staying)]
  if (left <= all / 2) {
    refuse(
      `etcd cannot spare ${host}: ${left} of its ${all} voters are no quorum`,
      'Bring a member back, or restore etcd from a snapshot.',
    )
  }
  if (!roster.hasMember) {
    refuse(
      `${host} has the etcd member ${describe(member)}, and ${roster.seenFrom} runs none to take a snapshot from`,
      `On a host of etcd, run \`etcdctl snapshot save FILE\` and \`etcdctl member remove ${BigInt(member.id).toString(16)}\`. Then run again.`,
    )
  }
  return leaving.map(({ id }) => id)
}

export function votersIn(members: Member[]): number {
  return members.filter(({ learner }) => !learner).length
}

export function describe({ name, peerUrls }: Member): string {
  return name || peerUrls[0]!
}

export function refuse(cause: string, hint: string): never {
  throw new NodemendError('refused', cause, { hint })
}

function nodesOf({ aliases, node }: GoneHost, { nodes }: Roster): ListedNode[] {
  return node === undefined ? nodesKnownAs(aliases, nodes) : nodes.filter(({ name }) => name === node)
}

/** A host that answers says which Node it is. One that does not has only its name to go by. */
function ownerOf({ name }: ListedNode, gone: GoneHost, { answering, silent }: Others): string | undefined {
  const claimant = answering.find(([, topology]) => topology.name === name && topology.roles.length > 0)?.[0]
  return claimant ?? (gone.node === undefined && gone.host !== name ? silent.find((host) => host === name) : undefined)
}

/** An address that a living host holds has been given away since. */
function withAliasesOf(nodes: ListedNode[], { aliases }: GoneHost, { answering }: Others): string[] {
  const taken = answering.flatMap(([, { addresses }]) => addresses)
  const all = [...aliases, ...nodes.flatMap(({ name, addresses }) => [name, ...addresses])]
  return [...new Set(all)].filter((alias) => !overlap([alias], taken))
}
