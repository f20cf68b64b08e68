// Finds the Node and the etcd member of a host that does not answer, and checks that they may be removed.
import { membersKnownAs, nodesKnownAs, overlap } from '#controller/run/aliases.ts'
import { refuse } from '#lib/errors.ts'
import { inHex, memberName, voters } from '#protocol/etcd-members.ts'
import type { Member } from '#protocol/health.ts'
import type { HostTopology, ListedNode } from '#protocol/topology.ts'
import type { Membership } from '../model.ts'

interface GoneHost {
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

export function matchHost(gone: GoneHost, membership: Membership, others: Others): Match {
  const { host } = gone
  const nodes = nodesOf(gone, membership)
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
  const members = membersKnownAs(aliases, membership.members[0]!)
  const isAnothers = ({ name }: Member) => membership.nodes.some((each) => each !== node && each.name === name)
  if (members.length > 1 || members.some(isAnothers)) {
    refuse(
      `It is not known which etcd member is ${host}'s: its name or address matches ${members.map(memberName).join(' and ')}`,
      'Correct the inventory, or remove the member with replace-etcd-member and run again.',
    )
  }
  return { node, member: members[0], aliases }
}

export function refuseIfAlive(host: string, { node, member }: Match): void {
  if (node?.ready?.status === 'True') {
    refuse(
      `${host} is not gone: its Node ${node.name} is Ready`,
      'Repair the connection to the host. If it has only just died, run again in a minute, when the cluster has noticed.',
    )
  }
  if (node?.ready?.status === 'False') {
    refuse(
      `${host} is not gone: the kubelet of ${node.name} still reports (${node.ready.message})`,
      'Repair the connection to the host, or switch it off and run again in a minute.',
    )
  }
  if (member?.health === true)
    refuse(
      `${host} is not gone: its etcd member ${memberName(member)} is healthy`,
      'Repair the connection to the host.',
    )
}

/** The quorum gate. Gives the ids of the members that this run removes. */
export function requireQuorumWithout(host: string, member: Member, membership: Membership, others: Others): string[] {
  const members = membership.members[0]!
  const ofOthers = others.alsoGone.flatMap((gone) =>
    membersKnownAs(withAliasesOf(nodesOf(gone, membership), gone, others), members),
  )
  const leaving = [member, ...ofOthers.filter((each) => each !== member && each.health !== true)]
  const staying = members.filter((each) => !leaving.includes(each))
  const unhealthy = staying.find(({ health }) => health !== true)
  if (unhealthy) {
    refuse(
      `etcd cannot safely lose ${host}: member ${memberName(unhealthy)} is not healthy (${unhealthy.health})`,
      'Repair that member first. If its host is gone too, name both in --limit.',
    )
  }
  const [all, left] = [voters(members).length, voters(staying).length]
  if (left <= all / 2) {
    refuse(
      `etcd cannot safely lose ${host}: ${left} of its ${all} voters are no quorum`,
      'Run recover-etcd-quorum first.',
    )
  }
  if (!membership.hasMember) {
    refuse(
      `${host} has the etcd member ${memberName(member)}, and ${membership.seenFrom} runs none to take a snapshot from`,
      `Run replace-etcd-member with \`-e remove_members=${inHex(member.id)}\`. Then run this again.`,
    )
  }
  return leaving.map(({ id }) => id)
}

function nodesOf({ aliases, node }: GoneHost, { nodes }: Membership): ListedNode[] {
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
