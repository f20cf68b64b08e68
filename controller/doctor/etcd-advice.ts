// How to get a member of etcd well again, which depends on who set it up.
import { shellQuote } from '../../protocol/data.ts'
import type { Member } from '../../protocol/health.ts'
import type { Examined } from './check.ts'
import { hex } from './etcd.ts'

const DISARM = '`etcdctl alarm disarm`'

/** Only this kind of member does reset-and-rejoin replace. */
export function isStacked(node: Examined | undefined): boolean {
  return node?.role === 'control-plane' && node.etcd !== undefined && node.etcd.service === undefined
}

/** `ownerOf` gives the host that runs a member, if it was examined. */
export function corruptionAdvice(
  memberId: string | undefined,
  members: Member[],
  ownerOf: (member: Member) => Examined | undefined,
): string {
  if (!Number(memberId))
    return `etcd cannot tell which member is damaged. Find the odd one with \`etcdctl endpoint hashkv --cluster\`, replace it, and run ${DISARM}.`
  const member = members.find(({ id }) => id === memberId)
  if (!member) return `That member has left, and its alarm has stayed. Run ${DISARM}.`
  if (!members.some((other) => other !== member && !other.learner))
    return 'No other voter has the data. Restore etcd from a snapshot.'
  const owner = ownerOf(member)
  if (isStacked(owner)) return `Replace that member: run reset-and-rejoin with \`--limit ${owner!.host}\`.`
  const { service, dataDir } = owner?.etcd ?? {}
  return [
    'Replace that member by hand, since reset-and-rejoin replaces only one that kubeadm runs on a control plane.',
    `On another member, run \`etcdctl member remove ${hex(member.id)}\` and then ${DISARM}.`,
    `On ${owner?.host ?? 'its host'}, stop ${service ? `the unit ${service}` : 'etcd'} and move ${dataDir ? `${dataDir}/member` : 'its data'} away.`,
    `Run \`etcdctl member add ${shellQuote(member.name)} --peer-urls=${shellQuote(member.peerUrls.join(','))}\` on the other member,`,
    'put the initial cluster and state that it prints into the settings of the new one, and start it.',
  ].join(' ')
}
