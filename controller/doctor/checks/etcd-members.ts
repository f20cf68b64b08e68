import type { EtcdHealth } from '../../../protocol/health.ts'
import { commonest, PART, type Check, type Draft, type Examined, type Survey } from '../check.ts'

const ALARMS: Record<string, string> = {
  NOSPACE: 'Compact and defragment each member, then run `etcdctl alarm disarm`.',
  CORRUPT: 'Replace that member, as reset-and-rejoin does.',
}

export const etcdMembers: Check = {
  finds: 'peer URLs that differ from the manifests, dead or orphaned members, alarms, and a lost quorum',
  repairs: ['change-node-ip'],
  needs: ['etcd'],
  uses: ['pods', 'cluster'],
  judge(node, survey) {
    const { etcd } = node
    if (!etcd) return []
    const isFirstToKnow = survey.planes.find((plane) => plane.etcd?.members.length) === node
    return [...ownMember(node, etcd, survey), ...(isFirstToKnow ? [...strangers(etcd, survey), ...alarms(etcd)] : [])]
  },
}

function ownMember({ pods }: Examined, { status, health, members, peerUrls }: EtcdHealth, { planes }: Survey): Draft[] {
  const complaint = health === true ? [] : [health]
  if (!status) {
    const pod = pods?.find(({ name }) => name === 'etcd')
    return [
      {
        subject: 'member',
        severity: 'error',
        message: pod?.running ? 'An etcd member runs, but does not answer' : 'An etcd member is down',
        evidence: [...complaint, ...(pod?.lastWords ? [`its log ends: ${pod.lastWords}`] : [])],
        advice:
          'Its log is in /var/log/pods/kube-system_etcd-*. If its data is lost and the others have quorum, reset-and-rejoin replaces it.',
        breaks: ['etcd', 'kube-apiserver'],
        follows: ['etcd', PART.kubelet],
      },
    ]
  }
  const drafts: Draft[] = []
  const usualId = commonest(planes.flatMap(({ etcd }) => etcd?.status?.clusterId ?? []))!
  if (status.clusterId !== usualId) {
    drafts.push({
      subject: 'cluster id',
      severity: 'error',
      message: 'The control planes have separate etcd clusters',
      evidence: [`this member is of cluster ${hex(status.clusterId)}, and another of ${hex(usualId)}`],
      symptoms: ['objects come and go, depending on which API server answers'],
      advice: 'Decide whose data counts. Reset the other control plane, and join it again.',
    })
  }
  if (!status.leader) {
    drafts.push({
      subject: 'quorum',
      severity: 'error',
      message: 'etcd has no quorum',
      evidence: ['this member knows of no leader', ...complaint],
      advice: 'Bring back more than half of the members. Until then, remove or reset none.',
      breaks: ['kube-apiserver', PART.storage],
      followsAnywhere: ['etcd'],
    })
  }
  const listed = members.find(({ id }) => id === status.memberId)?.peerUrls
  if (listed && peerUrls.length > 0 && String(listed.toSorted()) !== String(peerUrls.toSorted())) {
    drafts.push({
      subject: 'peer URL',
      severity: 'error',
      message: "etcd's member list has another peer URL than the manifest",
      evidence: [`the list has ${listed.join(', ')}, and the manifest ${peerUrls.join(', ')}`],
      symptoms: ['no other control plane can join'],
      repair: { playbook: 'change-node-ip' },
    })
  }
  return drafts
}

/** Members that ail and that no examined host speaks for. */
function strangers({ members }: EtcdHealth, { planes, cluster }: Survey): Draft[] {
  return members.flatMap(({ id, name, peerUrls, health }): Draft | [] => {
    const isExamined = planes.some(
      (plane) => plane.etcd?.status?.memberId === id || plane.etcd?.peerUrls.some((url) => peerUrls.includes(url)),
    )
    if (health === true || isExamined) return []
    const isOrphan = cluster && !cluster.nodes.some((node) => node.name === name)
    return {
      subject: id,
      severity: 'error',
      message: `The etcd member ${name || peerUrls[0]} is dead${isOrphan ? ', and no Node has its name' : ''}`,
      evidence: [`member ${hex(id)} at ${peerUrls.join(', ')}: ${health}`],
      symptoms: ['`kubeadm join` of a control plane fails its etcd check'],
      advice: `Bring its host back. If that is gone for good, run \`etcdctl member remove ${hex(id)}\` on a healthy member.`,
    }
  })
}

function alarms({ alarms: raised, members }: EtcdHealth): Draft[] {
  return raised.map(({ memberId, alarm }) => ({
    subject: `${alarm} ${memberId}`,
    severity: 'error',
    message: `etcd has raised the alarm ${alarm}`,
    evidence: [`member ${members.find(({ id }) => id === memberId)?.name ?? hex(memberId)} raised it`],
    symptoms: ['every write to the API fails'],
    advice: Object.hasOwn(ALARMS, alarm) ? ALARMS[alarm] : undefined,
    breaks: [PART.storage],
  }))
}

/** As etcdctl writes ids. */
function hex(id: string): string {
  return BigInt(id).toString(16)
}
