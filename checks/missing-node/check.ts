import { defineCheck, isNode, PART, registered, type Draft, type NodeFacts } from '#controller/doctor/check.ts'
import { addressesOf } from '../shared/addresses/owners.ts'

export default defineCheck({
  id: 'missing-node',
  finds: 'a kubelet that runs with a valid certificate, while the cluster has no Node of its name',
  after: ['kubelet-crash'],
  before: ['pod-start'],
  explains: [
    {
      sample: 'Error updating node status, will retry: error getting node "w1": nodes "w1" not found',
      pattern: /nodes? \\?"[^"\s]+" not found/i,
      cause: 'the Node was deleted, and kubelet registers only when it starts',
    },
  ],
  needs: ['cluster'],
  uses: ['system', 'pki', 'addresses', 'held'],
  evaluate(node, facts): Draft[] {
    if (!facts.cluster || !isNode(node) || registered(node, facts) || !couldRegister(node)) return []
    const own = addressesOf(node)
    const former = facts.cluster.nodes.find(({ addresses }) => addresses.some((address) => own.includes(address)))
    const marks = node.role === 'control-plane' ? ', which `kubeadm init phase mark-control-plane` begins' : ''
    return [
      {
        subject: 'node',
        severity: 'error',
        message: 'kubelet runs, but the cluster has no Node for it',
        evidence: [
          `there is no Node ${node.name}, although kubelet's certificate is valid`,
          ...(former ? [`the Node ${former.name} has this host's address`] : []),
        ],
        symptoms: ['no pod is scheduled there, and those that ran there are deleted'],
        advice: `If the Node was deleted on purpose, run reset-and-rejoin with \`--limit ${node.host} -e rejoin=false\`, or it comes back at the next boot. Otherwise run \`systemctl restart kubelet\` there, and put back its labels and taints${marks}. It may get another pod range, so run doctor again afterwards.`,
        breaks: ['kube-proxy', 'cni', PART.pods],
        follows: [PART.kubelet, PART.readiness],
      },
    ]
  },
})

/** Other checks tell of a kubelet that is down, has a bad certificate or cannot reach the API. */
function couldRegister({ system, pki, addresses, now }: NodeFacts): boolean {
  const certificate = pki?.certificates.find(({ path }) => path.endsWith('/kubelet.conf'))
  const isValid = certificate && certificate.notAfter > now && !certificate.notFrom && !certificate.wrongKey
  return Boolean(
    isValid && system?.kubelet.startsWith('active') && !addresses?.servers.some((each) => each.answers === false),
  )
}
