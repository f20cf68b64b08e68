import { commonest, defineCheck, PART, plainWord } from '#controller/doctor/check.ts'
import type { ClusterFacts, Draft, NodeFacts } from '#controller/doctor/check.ts'
import { etcdLog, ownerOf, viewsOf } from '#controller/doctor/etcd.ts'
import { membersKnownAs } from '#controller/run/aliases.ts'
import { count } from '#lib/words.ts'
import { inHex, memberName, voters } from '#protocol/etcd-members.ts'
import type { EtcdView, Facts, Member } from '#protocol/health.ts'
import { API_REFUSED, ETCD_TIMEOUT, LEASE_LOST } from '../shared/errors.ts'
import { afterLostQuorum, ETCD_REPAIRS, removeMember, type Remedy } from '../shared/etcd-data/remedies.ts'
import { etcdStateAt, faultOf } from '../shared/etcd-data/state.ts'
import { memberPart } from '../shared/manifests/remedy.ts'
import { sharedRepairs } from '../shared/repairs.ts'
import { alarms } from './alarms.ts'

export default defineCheck({
  id: 'etcd-members',
  finds:
    "peer URLs that differ from a member's settings, dead or orphaned members, a learner that was never promoted, alarms, a lost quorum, and an API server that reaches no member",
  after: ['pending-restart'],
  explains: [
    {
      sample: 'mvcc: database space exceeded',
      pattern: /database space exceeded|ALARM.NOSPACE/i,
      cause: "etcd's database has reached its quota",
    },
    { ...API_REFUSED, rank: 4, cause: 'etcd is down, or has no quorum' },
    { ...LEASE_LOST, rank: 2, cause: 'etcd keeps losing its quorum' },
    { ...ETCD_TIMEOUT, rank: 1, cause: 'a member is dead or has an old peer URL, or an alarm is raised' },
  ],
  // Other repairs write to the API, so room comes first.
  repairs: { ...sharedRepairs('compact-etcd', 'change-node-ip'), ...ETCD_REPAIRS },
  needs: ['etcd', 'storage'],
  uses: ['pods', 'cluster', 'services', 'api', 'etcdData', 'clusterId'],
  evaluate(node, facts) {
    const { etcd } = node
    const own = etcd ? (etcd.status ? ownMember(node, etcd, facts) : [silentMember(node, etcd, facts)]) : []
    const ofClusters = viewsOf(facts.nodes).flatMap(({ node: witness, view }) => [
      ...learners(node, witness, view, facts),
      ...(witness === node ? [...strangers(node, view, facts), ...alarms(node, view, facts)] : []),
    ])
    return [...own, ...ofClusters, ...unreached(node, facts)]
  },
})

function silentMember(node: NodeFacts, etcd: Facts['etcd'], facts: ClusterFacts): Draft {
  const { name, health, service } = etcd
  const pod = node.pods?.find((each) => each.name === 'etcd')
  const unit = node.services?.find(({ isEtcd }) => isEtcd)
  const runs = pod?.running || unit?.state.startsWith('active')
  const { hasQuorum, isLone } = etcdStateAt(node, facts)
  const isStranded = !hasQuorum && !isLone
  const remedy = isStranded ? afterLostQuorum(node, facts) : {}
  const replacement = hasQuorum && 'If it cannot start again, replace-etcd-member with `--limit HOST` replaces it.'
  return {
    subject: 'member',
    severity: 'error',
    message: runs ? 'An etcd member runs, but does not answer' : 'An etcd member is down',
    evidence: [
      ...(name && name !== node.name ? [`it is the member ${name}`] : []),
      ...(unit ? [`its unit is ${unit.state}`] : []),
      ...(health === true ? [] : [health]),
      ...(pod?.lastWords ? [`its log ends: ${pod.lastWords}`] : []),
      ...(isStranded ? ['no examined member has a quorum'] : []),
    ],
    ...remedy,
    advice: [`Its log is in ${etcdLog(etcd)}.`, remedy.advice ?? replacement].filter(Boolean).join(' '),
    exec:
      unit && !runs && !remedy.repair
        ? { module: 'systemd', args: `name=${plainWord(unit.name)} state=started` }
        : undefined,
    breaks: ['etcd', ...(hasOtherServers(node) ? [] : ['kube-apiserver'])],
    follows: ['etcd', ...(service ? [] : [PART.kubelet])],
  }
}

function hasOtherServers({ storage = [] }: NodeFacts): boolean {
  return storage.some(({ override, members }) => !override && members.length > 0)
}

function ownMember(node: NodeFacts, etcd: Facts['etcd'], facts: ClusterFacts): Draft[] {
  const { nodes } = facts
  const { health, members, peerUrls, service } = etcd
  const status = etcd.status!
  const drafts: Draft[] = []
  // A cluster for events is meant to be another.
  const apart = viewsOf(nodes).flatMap(({ view, override }) => (override ? view.members.map(({ id }) => id) : []))
  const ofMain = nodes.flatMap((each) => each.etcd?.status ?? []).filter(({ memberId }) => !apart.includes(memberId))
  const founders = nodes.filter((each) => faultOf(each, facts) === 'founded').map((each) => each.etcd!.status)
  const usualId = commonest(ofMain.filter((each) => !founders.includes(each)).map(({ clusterId }) => clusterId))
  if (usualId && ofMain.includes(status) && status.clusterId !== usualId) {
    drafts.push({
      subject: 'cluster id',
      severity: 'error',
      message: isStacked(node)
        ? 'The control planes have separate etcd clusters'
        : "etcd's hosts form separate clusters",
      evidence: [`this member is of cluster ${inHex(status.clusterId)}, and another of ${inHex(usualId)}`],
      symptoms: ['objects come and go, depending on which API server answers'],
      advice:
        'Decide whose data counts. Run replace-etcd-member with `--limit HOST` for each host of the other cluster.',
      follows: founders.includes(status) ? ['etcd'] : [],
    })
  }
  if (!status.leader) {
    drafts.push({
      subject: 'quorum',
      severity: 'error',
      message: 'etcd has no quorum',
      evidence: ['this member knows of no leader', ...(health === true ? [] : [health])],
      ...afterLostQuorum(node, facts),
      breaks: ['kube-apiserver', PART.storage],
      followsAnywhere: ['etcd'],
    })
  }
  const listed = members.find(({ id }) => id === status.memberId)?.peerUrls
  if (listed && peerUrls.length > 0 && String(listed.toSorted()) !== String(peerUrls.toSorted())) {
    const settings = service ? 'the unit' : 'the manifest'
    drafts.push({
      subject: 'peer URL',
      severity: 'error',
      message: `etcd's member list has another peer URL than ${settings}`,
      evidence: [`the list has ${listed.join(', ')}, and ${settings} ${peerUrls.join(', ')}`],
      symptoms: [isStacked(node) ? 'no other control plane can join' : 'no other member can be added'],
      repair: { playbook: 'change-node-ip' },
    })
  }
  return drafts
}

/** Each is told on its own host if that was examined. One that is dead elsewhere is a stranger. */
function learners(node: NodeFacts, witness: NodeFacts, { members }: EtcdView, facts: ClusterFacts): Draft[] {
  return members.flatMap((member): Draft | [] => {
    const owner = ownerOf(member, facts.nodes)
    if (!member.learner || (owner ?? witness) !== node || (!owner && member.health !== true)) return []
    // A learner refuses an API server's requests, and one that lists it among others keeps trying it.
    const servers = facts.planes.flatMap(({ storage = [] }) => storage.flatMap(({ urls }) => urls))
    const isListed = member.clientUrls?.some((url) => servers.includes(url))
    const breaks = isListed ? [PART.storage] : owner?.api && !hasOtherServers(owner) ? ['kube-apiserver'] : []
    const id = inHex(member.id)
    return {
      subject: `learner ${member.id}`,
      severity: breaks.length > 0 ? 'error' : 'warning',
      message: `The etcd member ${memberName(member)} is still a learner`,
      evidence: [`member ${id} has no vote, which leaves etcd ${count(voters(members).length, 'voter')}`],
      symptoms: [
        'a join fails with "too many learner members in cluster"',
        ...(breaks.length > 0 ? ['API requests fail with "rpc not supported for learner"'] : []),
      ],
      ...removeMember(id),
      advice: `Unless it is joining right now, remove it with the command below.${owner ? ` replace-etcd-member with \`--limit ${owner.host}\` then adds it as a voter.` : ''}`,
      breaks,
      follows: owner ? ['etcd'] : [],
    }
  })
}

/** Members that are unhealthy and that no examined host speaks for. */
function strangers(witness: NodeFacts, view: EtcdView, facts: ClusterFacts): Draft[] {
  const { members } = view
  const voting = voters(members)
  const hasQuorum = voting.filter(({ health, answers }) => health === true || answers).length > voting.length / 2
  return members.flatMap((member): Draft | [] => {
    const { id, name, peerUrls, health, answers } = member
    const isVictim = answers && (view.alarms.length > 0 || !hasQuorum)
    if (health === true || isVictim || ownerOf(member, facts.nodes)) return []
    // Only kubeadm names members after their nodes.
    const isOrphan =
      view === witness.etcd && isStacked(witness) && facts.cluster?.nodes.every((node) => node.name !== name)
    return {
      subject: id,
      severity: 'error',
      message: `The etcd member ${memberName(member)} is ${answers ? 'failing' : 'dead'}${isOrphan ? ', and no Node has its name' : ''}`,
      evidence: [
        `member ${inHex(id)} at ${peerUrls.join(', ')}: ${health}`,
        ...(hasQuorum ? [] : ['etcd has no quorum']),
      ],
      symptoms: isStacked(witness) ? ['`kubeadm join` of a control plane fails its etcd check'] : [],
      ...(hasQuorum ? forStranger(member, witness, view, facts) : afterLostQuorum(witness, facts)),
      breaks: voting.some((each) => each.health === true) ? [] : [PART.storage],
      followsAnywhere: [memberPart(name)],
    }
  })
}

function forStranger(member: Member, witness: NodeFacts, view: EtcdView, facts: ClusterFacts): Remedy {
  if (member.answers) return { advice: 'Look at its log, and at its way to the other members.' }
  const lost = facts.lost.find(({ aliases }) => membersKnownAs(aliases, [member]).length > 0)
  // That also removes its Node.
  if (lost && witness.api && view === witness.etcd) {
    const removal = `run reset-and-rejoin with\n\`--limit ${lost.host} -e rejoin=false -e host_is_gone=true\``
    return { advice: `Bring it back. If its host is gone for good, ${removal}.` }
  }
  const advice = 'Bring it back. Only if its host is gone for good, remove the member with the command below.'
  return { ...removeMember(inHex(member.id)), advice }
}

function unreached({ storage = [] }: NodeFacts, { nodes }: ClusterFacts): Draft[] {
  const isUp = nodes.some(({ etcd }) => etcd?.health === true)
  return storage
    .filter(({ fault }) => fault)
    .map(({ urls, override, fault }) => ({
      subject: `servers ${urls.join(',')}`,
      severity: 'error',
      message: `The API server reaches no member of etcd${override ? ' at its --etcd-servers-overrides' : ''}`,
      evidence: [fault!],
      advice: "Look at etcd's hosts, the way there, and the files of the API server's --etcd-* flags.",
      breaks: ['kube-apiserver'],
      follows: ['kube-apiserver'],
      followsAnywhere: isUp ? [] : ['etcd'],
    }))
}

function isStacked(node: NodeFacts): boolean {
  return node.role === 'control-plane' && node.etcd !== undefined && node.etcd.service === undefined
}
