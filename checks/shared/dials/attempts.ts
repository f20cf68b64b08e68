// The connections between hosts that the cluster needs, and what came of each.
import { isLoopback } from '#controller/doctor/etcd.ts'
import { PART, type Draft, type NodeFacts } from '#controller/doctor/check.ts'
import { groupBy, unique } from '#lib/data.ts'
import { listSome } from '#lib/words.ts'
import type { Dial, DialOutcome, Target } from '#protocol/network.ts'
import { endpointText } from '../addresses/owners.ts'
import { obstacleTo, type Obstacle } from '../firewall/flows.ts'
import { holderOf, oncePerFleet, sourceFor } from '../network/fleet.ts'

/** It has no outcome if it was not dialled. */
export interface Attempt extends Omit<Dial, 'outcome'> {
  outcome?: DialOutcome
  from: NodeFacts
  to?: NodeFacts
  obstacle?: Obstacle
}

const PURPOSES: Record<Target['kind'], string> = {
  api: 'the API',
  kubelet: 'kubelet',
  etcd: "etcd's clients",
  'etcd-peer': "etcd's peers",
  service: 'a Service',
}
const SYMPTOMS: Record<Target['kind'], string> = {
  api: 'kubelets and pods that use that way get "i/o timeout" or "no route to host" from the API',
  kubelet: '`kubectl logs`, `exec` and `top` fail for the pods of that node',
  etcd: 'API servers, `kubeadm join` and `kubeadm upgrade` cannot reach that member',
  'etcd-peer': 'members of etcd lose each other, at the latest when one restarts',
  service: 'pods cannot reach the API',
}
export const OUTCOMES: Record<DialOutcome, string> = {
  open: 'it connects',
  refused: 'the connection is refused',
  silent: 'it gets no answer',
  unreachable: 'it gets "no route to host"',
  unrouted: 'it gets "network is unreachable"',
  failed: 'it cannot connect',
}

/** Those that did not succeed, each with the rule in its way if there is one. */
export const failedAttempts = oncePerFleet((facts): Attempt[] => {
  const listed = new Map(facts.cluster?.nodes.map(({ name, addresses }) => [name, addresses]))
  const kubelets = facts.nodes.flatMap(({ ports }) => ports?.serves.filter(({ kind }) => kind === 'kubelet') ?? [])
  const isNeeded = ({ kind, address, from, to }: Attempt) => {
    if (kind === 'kubelet') return from.ports?.dialsKubelets && (listed.get(to?.name ?? '')?.includes(address) ?? true)
    const clusters = [from, to].flatMap((each) => each?.etcd?.status?.clusterId ?? [])
    return kind !== 'service' && (kind !== 'etcd-peer' || unique(clusters).length < 2)
  }
  return facts.nodes.flatMap((from) => {
    const undialled = from.dials && from.ports?.dialsKubelets ? kubelets : []
    const all: Omit<Attempt, 'from'>[] = [...(from.kubeletDials ?? []), ...(from.dials ?? []), ...undialled]
    return groupBy(all, endpointText)
      .filter((same) => same.every(({ outcome }) => outcome !== 'open'))
      .map(([dial]) => ({ ...dial!, from, to: isLoopback(dial!.address) ? from : holderOf(dial!.address, facts) }))
      .filter(isNeeded)
      .map((attempt) => ({ ...attempt, obstacle: obstacleOf(attempt) }))
      .filter(({ outcome, obstacle }) => outcome || obstacle)
  })
})

/** A rule that is in doubt counts only where the dial has failed, and nothing else accounts for that. */
function obstacleOf(attempt: Attempt): Obstacle | undefined {
  const { from, to, address: destination, port, outcome } = attempt
  const source = from === to ? destination : sourceFor(from, destination)
  const obstacle = source ? obstacleTo({ from, to, protocol: 'tcp', source, destination, port }) : undefined
  const isTelling = outcome === 'refused' ? isListening(attempt) : to && outcome && outcome !== 'unrouted'
  return obstacle?.doubt && !isTelling ? undefined : obstacle
}

/** The addresses at which the receiver listens on that port. Undefined if that is not known. */
export function listenersOf({ to, port }: Attempt): string[] | undefined {
  return to?.ports?.serves.find((each) => each.port === port)?.listensAt
}

export function isListening(attempt: Attempt): boolean | undefined {
  return listenersOf(attempt)?.some((each) => ['0.0.0.0', '::', attempt.address].includes(each))
}

/** "port 10250 (kubelet)" */
export function portsText(attempts: Attempt[]): string {
  const ports = unique(
    attempts.toSorted((a, b) => a.port - b.port).map(({ kind, port }) => `${port} (${PURPOSES[kind]})`),
  )
  return `${ports.length > 1 ? 'ports' : 'port'} ${ports.join(', ')}`
}

/** A line for each port and outcome. */
export function attemptsText(attempts: Attempt[]): string[] {
  return groupBy(attempts, ({ port, outcome }) => `${port} ${outcome}`).map((same) => {
    const { outcome } = same[0]!
    const senders = listSome(unique(same.map(({ from }) => from.host)))
    const places = listSome(unique(same.map((each) => `${each.to ? `${each.to.host} at ` : ''}${endpointText(each)}`)))
    const listens = unique(same.map(isListening))
    const note =
      listens.length > 1 || listens[0] === undefined
        ? ''
        : listens[0]
          ? ', although a process listens there'
          : ', and nothing listens there'
    return `from ${senders} to ${places}: ${outcome ? OUTCOMES[outcome] : 'not dialled'}${note}`
  })
}

/** What it means for the cluster, as a finding on this host. */
export function consequences(attempts: Attempt[], node: NodeFacts): Pick<Draft, 'severity' | 'symptoms' | 'breaks'> {
  // Only a join or an upgrade needs the client port of another stacked member, or the peer port of a lone one.
  const isSpare = ({ kind, isConfigured, from, to }: Attempt) =>
    (kind === 'etcd' && !isConfigured) || (kind === 'etcd-peer' && from === to)
  const partsOf = ({ kind, from, to, address }: Attempt): string[] => {
    if (kind === 'etcd' || kind === 'etcd-peer') return ['etcd', 'kube-apiserver', PART.storage]
    if (kind !== 'api') return []
    const ofSender = from === node ? [PART.readiness, 'kube-proxy', 'cni'] : []
    const ofItself = from === to ? ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'coredns'] : []
    return [PART.endpoint, apiAt(address), ...ofSender, ...ofItself]
  }
  return {
    severity: attempts.every(isSpare) ? 'warning' : 'error',
    symptoms: unique(attempts.map(({ kind }) => SYMPTOMS[kind])),
    breaks: unique(attempts.filter((each) => !isSpare(each)).flatMap(partsOf)),
  }
}

/** What a finding breaks if it cuts the way to one API server. */
export function apiAt(address: string): string {
  return `the API at ${address}`
}
