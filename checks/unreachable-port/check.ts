import { defineCheck, type ClusterFacts, type NodeFacts } from '#controller/doctor/check.ts'
import { groupBy, unique } from '#lib/data.ts'
import { listSome } from '#lib/words.ts'
import { endpointText } from '../shared/addresses/owners.ts'
import { API_REFUSED, ETCD_TIMEOUT, KUBELET_UNREACHABLE } from '../shared/errors.ts'
import { attemptsText, consequences, failedAttempts, portsText, type Attempt } from '../shared/dials/attempts.ts'
import { oncePerFleet } from '../shared/network/fleet.ts'

/** The hosts that have reached each port of another. */
const witnesses = oncePerFleet((facts) => {
  const reached = facts.nodes.flatMap(({ host, held, dials = [] }) =>
    dials.flatMap((dial) => (dial.outcome === 'open' && !held?.includes(dial.address) ? { ...dial, host } : [])),
  )
  return new Map(groupBy(reached, endpointText).map((same) => [endpointText(same[0]!), same.map(({ host }) => host)]))
})

/** A refusal comes from the host itself, so the way there is open. Other checks say why its process is down. */
const lostOnTheWay = oncePerFleet((facts) =>
  failedAttempts(facts).filter(
    ({ from, to, outcome, obstacle }) => to && to !== from && !obstacle && outcome !== 'refused',
  ),
)

export default defineCheck({
  id: 'unreachable-port',
  finds:
    'a port of the API, of etcd or of kubelet that another host cannot reach, although no rule on either blocks it',
  after: ['blocked-port'],
  before: ['pending-restart'],
  explains: [
    { ...KUBELET_UNREACHABLE, cause: 'a route is wrong, or a firewall between the hosts blocks it' },
    { ...API_REFUSED, cause: 'a route is wrong, or a firewall between the hosts blocks it' },
    { ...ETCD_TIMEOUT, cause: 'the members cannot reach each other' },
  ],
  needs: ['ports', 'dials', 'firewall'],
  uses: ['kubeletDials', 'cluster', 'etcd', 'held'],
  evaluate(node, facts) {
    const attempts = lostOnTheWay(facts).filter((attempt) => suspectOf(attempt, facts) === node)
    if (attempts.length === 0) return []
    const others = unique(attempts.flatMap((attempt) => witnesses(facts).get(endpointText(attempt)) ?? []))
    const { breaks = [], ...effects } = consequences(attempts, node)
    return [
      {
        subject: 'ports',
        message: `The way to ${portsText(attempts)} is cut between hosts`,
        evidence: [
          ...attemptsText(attempts),
          ...(others.length > 0 ? [`it works from ${listSome(others)}`] : []),
          'doctor has found no rule of iptables or nftables on either host that blocks it',
        ],
        advice: `Look at the routes on both hosts, as with \`ip route get ${attempts[0]!.address}\` on ${attempts[0]!.from.host}. Then look at what lies between them: a cloud's security groups, a switch, or a VPN.`,
        ...effects,
        breaks: [...breaks, 'a way between hosts'],
        followsAnywhere: ['a way between hosts'],
      },
    ]
  },
})

/** The sender, if it has no route or others do get through. */
function suspectOf(attempt: Attempt, facts: ClusterFacts): NodeFacts {
  const isSenders = attempt.outcome === 'unrouted' || witnesses(facts).has(endpointText(attempt))
  return isSenders ? attempt.from : attempt.to!
}
