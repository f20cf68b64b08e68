// How to repair a member of etcd, which depends on who set it up.
import type { NodeFacts } from '#controller/doctor/check.ts'
import { shellQuote } from '#lib/data.ts'
import { inHex } from '#protocol/etcd-members.ts'
import type { Member } from '#protocol/health.ts'

const DISARM = '`etcdctl alarm disarm`'

/** Only this kind of member does reset-and-rejoin replace. */
export function isStacked(node: NodeFacts | undefined): boolean {
  return node?.role === 'control-plane' && node.etcd !== undefined && node.etcd.service === undefined
}

/** `ownerOf` gives the host that runs a member, if it was examined. */
export function corruptionAdvice(
  memberId: string | undefined,
  members: Member[],
  ownerOf: (member: Member) => NodeFacts | undefined,
): string {
  const member = members.find(({ id }) => id === memberId)
  if (Number(memberId) && !member) return `That member has left, and its alarm has stayed. Run ${DISARM}.`
  if (members.filter(({ learner }) => !learner).length === 1 && !member?.learner)
    return 'No other voter has the data. Restore etcd from a snapshot.'
  if (member) {
    const owner = ownerOf(member)
    if (isStacked(owner)) return `Replace that member: run reset-and-rejoin with \`--limit ${owner!.host}\`.`
    return `Replace that member by hand, since reset-and-rejoin replaces only one that kubeadm runs on a control plane. ${removal(member)} ${newMember(member, owner)}`
  }
  // etcd 3.4 and 3.5 seldom name the member.
  const owners = members.flatMap((each) => ownerOf(each) ?? [])
  const areStacked = owners.length > 0 && owners.every(isStacked)
  return `Find the member whose hash differs with \`etcdctl endpoint hashkv --cluster\`. ${removal()} ${areStacked ? 'Then run reset-and-rejoin for its host.' : newMember()}`
}

/** An alarm outlasts its member. */
function removal(member?: Member): string {
  return `On another member, run \`etcdctl member remove ${member ? inHex(member.id) : 'ID'}\` and then ${DISARM}.`
}

function newMember(member?: Member, owner?: NodeFacts): string {
  const { service, dataDir } = owner?.etcd ?? {}
  const [name, urls] = [member?.name ?? 'NAME', member?.peerUrls.join(',') ?? 'URL'].map(shellQuote)
  return [
    `On ${owner?.host ?? 'its host'}, stop ${service ? `the unit ${service}` : 'etcd'} and move ${dataDir ? `${dataDir}/member` : 'its data'} away.`,
    `Run \`etcdctl member add ${name} --peer-urls=${urls}\` on the other member.`,
    'Put the initial cluster and state that it prints into the settings of the stopped one, and start that.',
  ].join(' ')
}
