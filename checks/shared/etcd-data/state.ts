// Which members of etcd still have their data, and whether they have a quorum.
import type { ClusterFacts, NodeFacts } from '#controller/doctor/check.ts'
import { runsMember, viewsOf } from '#controller/doctor/etcd.ts'
import { hostIn, overlap } from '#controller/run/aliases.ts'
import { unique } from '#lib/data.ts'
import { voters } from '#protocol/etcd-members.ts'
import type { Damage } from './last-words.ts'

export type Fault = Damage | 'founded'

export function faultOf(node: NodeFacts, facts: ClusterFacts): Fault | undefined {
  const { etcd, etcdData } = node
  if (!etcd || !etcdData || etcdData.isHeld) return undefined
  if (!etcd.status) return etcdData.hasLog ? etcdData.damage?.kind : 'wiped'
  return etcd.members.length === 1 && (etcdData.isEmpty || leftBehindBy(node, facts)) ? 'founded' : undefined
}

/**
 * A host that still counts this one as a member, and has newer data. The ids prove nothing: etcd derives them from the
 * settings, so the first member of a cluster gets the same ones again.
 */
export function leftBehindBy({ etcd }: NodeFacts, { nodes }: ClusterFacts): NodeFacts | undefined {
  return nodes.find(
    ({ etcd: other }) =>
      other?.status &&
      other.status.revision > etcd!.status!.revision &&
      other.members.length > 1 &&
      other.members.some((member) => runsMember(etcd, member)),
  )
}

export interface EtcdState {
  /** The examined hosts of its members. */
  hosts: NodeFacts[]
  /** Those of them whose data shows no fault. */
  intact: NodeFacts[]
  hasQuorum: boolean
  /** More than half of the voters run, whether or not they hear each other. */
  hasMajorityUp: boolean
  /** No other member is known. */
  isLone: boolean
  /** The hosts of members that do not answer at all. */
  silentHosts: string[]
}

/** Of the cluster that this host's member is in, or else of the one that its API server uses. */
export function etcdStateAt(node: NodeFacts, facts: ClusterFacts): EtcdState {
  const apart = viewsOf(facts.nodes).flatMap(({ view, override }) => (override ? view.members : []))
  const isApart = ({ etcd }: NodeFacts) => apart.some((member) => runsMember(etcd, member))
  const hosts = facts.nodes.filter((each) => each.etcd && isApart(each) === isApart(node))
  const intact = hosts.filter((each) => !faultOf(each, facts))
  const used = facts.planes.flatMap(({ storage = [] }) => storage).filter(({ override }) => override === isApart(node))
  const members = [...intact.map(({ etcd }) => etcd!), ...used].find((view) => view.members.length > 0)?.members
  const voting = voters(members ?? [])
  // One that has started a cluster of its own calls itself healthy.
  const sound = voting.filter(
    (member) => !hosts.some((each) => !intact.includes(each) && runsMember(each.etcd, member)),
  )
  const peers = members?.flatMap(({ name, peerUrls }) => [name, ...peerUrls.map(hostIn)]) ?? peersOnRecord(hosts)
  return {
    hosts,
    intact,
    hasQuorum: intact.some(({ etcd }) => etcd!.status?.leader) || sound.some(({ health }) => health === true),
    hasMajorityUp: sound.filter(({ health, answers }) => health === true || answers).length > voting.length / 2,
    isLone: members ? voting.length === 1 : hosts.length <= 1 && peers.length <= 1,
    silentHosts: facts.lost.flatMap(({ host, aliases, silent }) => (silent && overlap(aliases, peers) ? host : [])),
  }
}

function peersOnRecord(hosts: NodeFacts[]): string[] {
  return unique(hosts.flatMap(({ etcd, etcdData }) => [...etcd!.peerUrls, ...(etcdData?.peers ?? [])]).map(hostIn))
}
