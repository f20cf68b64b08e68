import { defineCheck, PART, type ClusterFacts, type Draft, type NodeFacts } from '#controller/doctor/check.ts'
import { count } from '#lib/words.ts'
import { ETCD_VOLUME } from '#protocol/control-plane.ts'
import { API_REFUSED } from '../shared/errors.ts'
import { ETCD_REPAIRS, withoutDataOf } from '../shared/etcd-data/remedies.ts'
import { etcdStateAt, faultOf, leftBehindBy, type Fault } from '../shared/etcd-data/state.ts'

const MESSAGES: Record<Fault, string> = {
  log: "An etcd member's write-ahead log is damaged",
  database: "An etcd member's database is damaged",
  wiped: 'An etcd member has lost its data',
  removed: 'An etcd member has been removed from its cluster, and still has its old data',
  diverged: "An etcd member's data differs from that of the others",
  founded: 'An etcd member has lost its data, and has started an empty cluster of its own',
}

export default defineCheck({
  id: 'etcd-data',
  finds:
    'an etcd member whose log or database is damaged, whose data is gone or differs, that was removed or has started an empty cluster, or whose settings still have force-new-cluster',
  after: ['pending-restart'],
  before: ['etcd-members'],
  explains: [
    { ...API_REFUSED, cause: "etcd's data is damaged or gone" },
    {
      sample: 'walpb: crc mismatch',
      pattern:
        /wal(?:pb)?: crc mismatch|max entry size limit exceeded|cannot use none as id|failed to find database snapshot file|failed to get all reachable pages|Page expected to be|invalid database|data inconsistency with peers/i,
      cause: "a power cut or a failing disk has damaged a member's files",
    },
    {
      sample: 'member 3eb5319275c205c9 has already been bootstrapped',
      pattern: /has already been bootstrapped|is out of range \[lastIndex|permanently removed from the cluster/i,
      cause: 'a member has lost its data without being removed, or was removed and has kept its data',
    },
  ],
  repairs: ETCD_REPAIRS,
  needs: ['etcd', 'etcdData'],
  uses: ['storage', 'clusterId'],
  evaluate: (node, facts) => [...faulty(node, facts), ...forced(node, facts)],
})

function faulty(node: NodeFacts, facts: ClusterFacts): Draft[] {
  const fault = faultOf(node, facts)
  if (!fault) return []
  const remedy = withoutDataOf(node, facts)
  const mayBeUnmounted = fault === 'wiped' || fault === 'founded'
  const mount = mayBeUnmounted
    ? `If ${node.etcd!.dataDir} is on a disk of its own, first check that it is mounted. `
    : ''
  return [
    {
      subject: 'data',
      severity: 'error',
      message: MESSAGES[fault],
      evidence: fault === 'founded' ? signsOfFounding(node, facts) : signsOfDamage(node),
      symptoms: fault === 'founded' ? ["this host's API server answers Forbidden, or shows no workloads"] : [],
      ...remedy,
      advice: mount + remedy.advice,
      breaks: ['etcd', 'kube-apiserver', ...(etcdStateAt(node, facts).hasQuorum ? [] : [PART.storage])],
      follows: [ETCD_VOLUME],
    },
  ]
}

function signsOfDamage({ etcd, etcdData }: NodeFacts): string[] {
  const { hasLog, damage } = etcdData!
  return [
    ...(hasLog ? [] : [`${etcd!.dataDir} holds no write-ahead log`]),
    ...(damage ? [`it logged: ${damage.line}`] : []),
  ]
}

function signsOfFounding(node: NodeFacts, facts: ClusterFacts): string[] {
  const other = leftBehindBy(node, facts)
  return [
    `it lists only itself, and is at revision ${node.etcd!.status!.revision}`,
    ...(node.etcdData!.isEmpty ? ['it holds neither kubeadm-config nor cluster-info'] : []),
    ...(other
      ? [
          `${other.host} lists ${count(other.etcd!.members.length, 'member')}, and is at revision ${other.etcd!.status!.revision}`,
        ]
      : []),
  ]
}

function forced(node: NodeFacts, facts: ClusterFacts): Draft[] {
  const files = node.etcdData?.forcedIn
  if (!files) return []
  return [
    {
      subject: 'force-new-cluster',
      severity: etcdStateAt(node, facts).isLone ? 'warning' : 'error',
      message: "An etcd member's settings still have force-new-cluster",
      evidence: [`its settings are in ${files.join(', ')}`],
      symptoms: ['each time it starts, it removes all other members'],
      advice: 'Do not restart this member or its host until the setting is gone.',
      repair: { playbook: 'recover-etcd-quorum' },
      asGiven: true,
    },
  ]
}
