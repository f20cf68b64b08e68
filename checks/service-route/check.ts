import { defineCheck, PART, type ClusterFacts, type Draft, type NodeFacts } from '#controller/doctor/check.ts'
import { endpointText } from '../shared/addresses/owners.ts'
import { hasPlainNetwork } from '../shared/cluster/plain-network.ts'
import { addonWitness, ownRuleAgainst, serviceDialOf, UNDER_SERVICES } from '../shared/dns/addons.ts'
import { SERVICE_TIMEOUT } from '../shared/errors.ts'
import { OUTCOMES } from '../shared/dials/attempts.ts'

const ADD_ROUTE =
  "Give the host a default route, or a route for the Services' range. Linux wants one before it applies kube-proxy's rules."
const SEE_KUBE_PROXY =
  'See whether kube-proxy runs there, and what it logs: `kubectl -n kube-system get pods -l k8s-app=kube-proxy -o wide`. A new pod writes its rules again, also after a firewall has flushed them.'
const WAIT_FOR_KUBE_PROXY =
  'The API has only just started, and kube-proxy may take two minutes to learn that it is back. Run doctor again then.'
/** After an outage kube-proxy pauses for up to a minute before it watches again, and may then have to list anew. */
const CATCHING_UP_MS = 120_000

export default defineCheck({
  id: 'service-route',
  finds: 'a node that reaches the API servers, but not their Service `kubernetes`',
  after: ['addon-crash', 'balancer-backend'],
  explains: [{ ...SERVICE_TIMEOUT, cause: 'the node has no working rules for Services' }],
  needs: ['ports', 'dials'],
  uses: ['serviceAddons', 'isStarting', 'cni', 'cluster', 'firewall', 'pods'],
  evaluate(node, facts): Draft[] {
    const [dial, addons] = [serviceDialOf(node), addonWitness(facts)?.serviceAddons]
    if (!dial || dial.outcome === 'open' || !addons) return []
    // Another CNI may serve Services itself, and only to pods.
    if (!addons.hasKubeProxy && !hasPlainNetwork(node)) return []
    if (!reachesEveryApi(node, facts)) return []
    const isUnrouted = dial.outcome === 'unrouted'
    const blocked = ownRuleAgainst(node, 'tcp', dial.port, [dial.address])
    // An API server that ends takes itself out of the Service, and kube-proxy refuses for one that is empty.
    const isCatchingUp = dial.outcome === 'refused' && !blocked && hasApiJustStarted(facts)
    const isEarly = node.isStarting || isCatchingUp
    return [
      {
        subject: 'kubernetes',
        severity: isEarly ? 'note' : isUnrouted ? 'warning' : 'error',
        message: isUnrouted
          ? 'The host has no route for Services'
          : `Services do not work on the node${isEarly ? ' yet' : ''}`,
        symptoms: [
          `${isUnrouted ? "pods on the host's network, such as the CNI's," : 'pods there'} cannot reach the API or any other Service`,
        ],
        advice: isUnrouted ? ADD_ROUTE : isCatchingUp ? WAIT_FOR_KUBE_PROXY : SEE_KUBE_PROXY,
        follows: UNDER_SERVICES,
        followsAnywhere: ['kube-proxy', 'kube-apiserver', PART.endpoint, PART.tokens],
        isVague: true,
        ...blocked,
        evidence: [
          ...(blocked?.evidence ?? []),
          `at ${endpointText(dial)}, which is the Service kubernetes, ${OUTCOMES[dial.outcome]}`,
          'the API servers behind it answer this host directly',
        ],
      },
    ]
  },
})

function hasApiJustStarted({ planes }: ClusterFacts): boolean {
  return planes.every(({ now, pods = [] }) =>
    pods.some(({ name, started }) => name === 'kube-apiserver' && now - started < CATCHING_UP_MS),
  )
}

/** The Service leads to any API server, so one that is out of reach is reason enough. Other checks tell of that. */
function reachesEveryApi({ dials = [] }: NodeFacts, { cluster, planes, lost }: ClusterFacts): boolean {
  const isOneLost =
    lost.length > 0 && (cluster?.nodes.filter(({ controlPlane }) => controlPlane).length ?? 0) > planes.length
  return !isOneLost && dials.every(({ kind, outcome }) => kind !== 'api' || outcome === 'open')
}
