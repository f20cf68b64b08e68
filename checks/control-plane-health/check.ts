import { clusterSeenBy, defineCheck, PART } from '#controller/doctor/check.ts'
import type { ClusterFacts, Draft, NodeFacts } from '#controller/doctor/check.ts'
import { etcdLog } from '#controller/doctor/etcd.ts'
import { groupBy } from '#lib/data.ts'
import { count, duration, listSome } from '#lib/words.ts'
import { addressBehind, endpointText, vipsOf } from '../shared/addresses/owners.ts'
import { API_REFUSED, ETCD_TIMEOUT, LEASE_LOST, NOT_READY } from '../shared/errors.ts'
import { explanationsOf, repairsIn } from '../shared/known-lines/known-line.ts'
import { NODE_LINES } from '../shared/known-lines/kubelet.ts'
import { electionOf } from '../shared/vips/groups.ts'
import { evaluateLostHost } from './lost-hosts.ts'
import { readiness } from './readiness.ts'

const SLOW_MS = 1000
/** A leader renews its lease every 2 s. */
const LEASE_MS = 60_000
const RECENT_MS = 3_600_000
/** A lease that is lost this close to a restart of the API or etcd was lost for that. */
const RESTART_MS = 120_000
const RESTARTS_OF_A_HABIT = 3
const LEADERS = ['kube-controller-manager', 'kube-scheduler']
const SLOW_DISK = 'The usual cause is a slow disk under etcd, or a starved CPU. Look for "took too long" in its log.'

export default defineCheck({
  id: 'control-plane-health',
  finds:
    'a component that is down, a failing or slow API server or etcd, a node that cannot reach the API or is not Ready, what the API knows of a host that does not answer, a VIP on several hosts, and leader-election leases that keep timing out',
  after: ['etcd-members'],
  explains: [
    { ...API_REFUSED, rank: 5, cause: 'the API server fails for a reason of its own' },
    { ...LEASE_LOST, rank: 1, cause: 'the API server or etcd is too slow' },
    { ...ETCD_TIMEOUT, rank: 2, cause: 'etcd is too slow' },
    { ...NOT_READY, rank: 4, cause: 'the node cannot reach the API' },
    ...explanationsOf(NODE_LINES),
  ],
  repairs: { 'reset-and-rejoin': 'manual', ...repairsIn(NODE_LINES) },
  needs: ['pods', 'api', 'addresses'],
  uses: ['etcd', 'cluster', 'held', 'kubeletLog'],
  evaluate: (node, facts) => [
    ...stopped(node),
    ...probes(node),
    ...sharedVips(node, facts),
    ...unreached(node, facts),
    ...leases(node, facts),
    ...readiness(node, facts),
  ],
  evaluateLostHost,
})

function stopped({ pods = [] }: NodeFacts): Draft[] {
  return pods
    .filter(({ running }) => !running)
    .map(({ name, difference, lastWords, restarts }) => ({
      subject: `${name} stopped`,
      severity: 'error',
      message: `${name} is not running`,
      evidence: [
        `it ${difference ?? 'has ended'}${restarts > 0 ? `, after ${count(restarts, 'restart')}` : ''}`,
        ...(lastWords ? [`its log ends: ${lastWords}`] : []),
      ],
      advice: `See /var/log/pods/kube-system_${name}-* and \`journalctl -u kubelet\`.`,
      breaks: [name],
      follows: [name, PART.kubelet, PART.pods, 'etcd', ...(LEADERS.includes(name) ? ['kube-apiserver'] : [])],
      followsAnywhere: name === 'etcd' ? [] : [PART.storage],
    }))
}

function probes({ etcd, api }: NodeFacts): Draft[] {
  const probed = [['etcd', etcd] as const, ['kube-apiserver', api] as const]
  return probed.flatMap(([name, probe]): Draft | [] => {
    if (!probe || (probe.health === true && probe.milliseconds < SLOW_MS)) return []
    const draft = { subject: name, breaks: [name], follows: [name, 'etcd'], followsAnywhere: [PART.storage] }
    if (probe.health === true) {
      const evidence = [`its health check took ${probe.milliseconds} ms`]
      return { ...draft, severity: 'warning', message: `${name} is slow`, evidence, advice: SLOW_DISK }
    }
    const advice = `See ${name === 'etcd' ? etcdLog(etcd!) : `/var/log/pods/kube-system_${name}-*`}.`
    return { ...draft, severity: 'error', message: `${name} is failing`, evidence: [probe.health], advice }
  })
}

/** kube-vip is left out, since with BGP every host holds its address. */
function sharedVips({ addresses, held }: NodeFacts, { nodes }: ClusterFacts): Draft[] {
  return (addresses?.vips ?? []).flatMap(({ program, address }): Draft | [] => {
    const holders = holdersOf(address, nodes)
    if (program !== 'keepalived' || !held?.includes(address) || holders.length < 2) return []
    return {
      subject: `VIP ${address}`,
      severity: 'warning',
      message: `Several hosts hold the VIP ${address}`,
      evidence: [`it is on ${listSome(holders)}`],
      symptoms: ['connections to it are reset now and then'],
      advice: 'Their keepaliveds do not hear each other. Look at unicast_peer, the router id, and firewalls for VRRP.',
      followsAnywhere: [electionOf(address)],
    }
  })
}

function holdersOf(address: string, nodes: NodeFacts[]): string[] {
  return nodes.filter(({ held }) => held?.includes(address)).map(({ host }) => host)
}

function unreached(node: NodeFacts, { nodes }: ClusterFacts): Draft[] {
  const ofVip = (name: string) => {
    const address = addressBehind(node, name)
    if (!address || !vipsOf(nodes).includes(address)) return []
    return [`${address} is a VIP, which is on ${listSome(holdersOf(address, nodes)) || 'none of the examined hosts'}`]
  }
  const silent = (node.addresses?.servers ?? []).filter(({ answers }) => answers === false)
  return groupBy(silent, endpointText).map((group) => ({
    subject: endpointText(group[0]!),
    severity: 'error',
    message: `Nothing answers at ${endpointText(group[0]!)}`,
    evidence: [...group.map(({ place }) => `${place} names it`), ...ofVip(group[0]!.address)],
    advice: 'Look at the way there: the name, a load balancer, routes and firewalls.',
    breaks: [PART.readiness],
    followsAnywhere: [PART.endpoint, 'kube-apiserver'],
  }))
}

function leases(node: NodeFacts, facts: ClusterFacts): Draft[] {
  const { now, pods = [] } = node
  const restartsAt = facts.planes.flatMap((plane) =>
    (plane.pods ?? []).flatMap(({ name, started }) => (LEADERS.includes(name) ? [] : started)),
  )
  const lost = pods.flatMap(({ name, lostLease, restarts }): Draft | [] => {
    if (!lostLease || now - lostLease > RECENT_MS) return []
    if (restartsAt.some((started) => started > lostLease - RESTART_MS)) return []
    const isHabit = restarts >= RESTARTS_OF_A_HABIT
    return {
      subject: `${name} lost lease`,
      severity: isHabit ? 'warning' : 'note',
      message: isHabit ? 'Leader-election leases keep timing out' : 'A leader-election lease has timed out',
      evidence: [
        `${name} last lost its lease ${duration(now - lostLease)} ago, and has had ${count(restarts, 'restart')}`,
      ],
      symptoms: ['"leaderelection lost"'],
      advice: SLOW_DISK,
      follows: ['etcd', 'kube-apiserver'],
    }
  })
  const idle = (clusterSeenBy(node, facts)?.leases ?? [])
    .filter(({ name, renewed }) => LEADERS.includes(name) && renewed && now - renewed > LEASE_MS)
    .filter(({ name }) => !isElecting(name, facts))
    .map(({ name, renewed }): Draft => ({
      subject: `${name} lease`,
      severity: 'error',
      message: `No ${name} leads`,
      evidence: [`its lease was last renewed ${duration(now - renewed)} ago`],
      advice: `See /var/log/pods/kube-system_${name}-* on each control plane.`,
      followsAnywhere: [name, PART.storage],
    }))
  return [...lost, ...idle]
}

/** A candidate that has just started, or just got its API back, first waits for the old lease to run out. */
function isElecting(leader: string, { planes }: ClusterFacts): boolean {
  return planes.some(({ now, pods = [] }) => {
    const needed = pods.filter(({ name }) => name === leader || !LEADERS.includes(name))
    return needed.every(({ running }) => running) && needed.some(({ started }) => now - started < LEASE_MS)
  })
}
