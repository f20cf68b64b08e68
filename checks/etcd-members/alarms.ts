import { commonest, PART, type ClusterFacts, type Draft, type NodeFacts } from '#controller/doctor/check.ts'
import { ownerOf } from '#controller/doctor/etcd.ts'
import { inHex, voters } from '#protocol/etcd-members.ts'
import type { EtcdView } from '#protocol/health.ts'
import { replaceMember, restore, type Remedy } from '../shared/etcd-data/remedies.ts'
import { etcdStateAt } from '../shared/etcd-data/state.ts'

export function alarms(witness: NodeFacts, view: EtcdView, facts: ClusterFacts): Draft[] {
  return view.alarms.map(({ memberId, alarm }) => {
    const name = view.members.find(({ id }) => id === memberId)?.name
    const hashes = facts.nodes.flatMap(({ host, etcdData }) =>
      etcdData?.hash ? `${host} has the hash ${etcdData.hash}` : [],
    )
    return {
      subject: `${alarm} ${memberId}`,
      severity: 'error',
      message: `etcd has raised the alarm ${alarm}`,
      evidence: [
        Number(memberId) ? `member ${name ?? inHex(memberId!)} raised it` : 'it names no member',
        ...(alarm === 'CORRUPT' ? hashes : []),
      ],
      symptoms: ['every write to the API fails'],
      ...(alarm === 'NOSPACE' && { repair: { playbook: 'compact-etcd' } }),
      ...(alarm === 'CORRUPT' && afterCorruption(memberId, witness, view, facts)),
      breaks: [PART.storage],
    }
  })
}

function afterCorruption(
  id: string | undefined,
  witness: NodeFacts,
  { members }: EtcdView,
  facts: ClusterFacts,
): Remedy {
  const named = members.find((member) => member.id === id)
  if (Number(id) && !named)
    return { advice: 'That member has left, and its alarm has stayed. Run `etcdctl alarm disarm`.' }
  const voting = voters(members)
  const fromBackup = () => restore(etcdStateAt(witness, facts), facts)
  if (voting.length === 1 && !named?.learner) return fromBackup()

  // The hashes count for more than the name: the leader blames whoever differs from itself, and 3.4 and 3.5 name nobody.
  const hashed = voting.flatMap((member) => ownerOf(member, facts.nodes) ?? []).filter(({ etcdData }) => etcdData?.hash)
  const usual = commonest(hashed.map(({ etcdData }) => etcdData!.hash))
  const odd = hashed.filter(({ etcdData }) => etcdData!.hash !== usual)
  const hasMajority = hashed.length - odd.length > voting.length / 2
  if (!hasMajority && hashed.length === voting.length) return fromBackup()
  const culprit = (hasMajority ? odd[0] : undefined) ?? (named && ownerOf(named, facts.nodes))
  if (culprit) return replaceMember(culprit.host)
  const find = named ? '' : 'Find the member whose hash differs with `etcdctl endpoint hashkv --cluster`. '
  return {
    advice: `${find}Run replace-etcd-member with \`--limit HOST\` for that member's host, which must be in the inventory.`,
  }
}
