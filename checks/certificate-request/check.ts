import { clusterSeenBy, defineCheck, PART, type Draft } from '#controller/doctor/check.ts'
import { groupBy } from '#lib/data.ts'
import type { Facts } from '#protocol/health.ts'
import { ageText } from '../shared/age.ts'
import { KUBELET_SERVER } from '../shared/cluster/parts.ts'

type Request = Facts['certificateRequests'][number]

/** An approver takes a second or so, or a leader election if it has just started. */
const PATIENCE_MS = 30_000
const MOST_NAMED = 20

export default defineCheck({
  id: 'certificate-request',
  finds:
    "a kubelet's request for a certificate that nobody approves or signs, and whether it asks only for its own names",
  after: ['control-plane-health'],
  explains: [
    {
      sample: 'Get "https://192.0.2.21:10250/containerLogs/shop/web/web": remote error: tls: internal error',
      pattern: /tls: internal error|no serving certificate available|certificate request was not signed/i,
      cause: "kubelet's request for its certificate is still pending",
    },
  ],
  needs: ['certificateRequests'],
  uses: ['cluster', 'pki'],
  evaluate(node, facts) {
    if (!clusterSeenBy(node, facts)) return []
    const servesNone = new Set(
      facts.nodes
        .filter(({ pki, now }) =>
          pki?.certificates.every((each) => each.kind !== 'kubelet-serving' || each.notAfter < now),
        )
        .map(({ name }) => name),
    )
    const kinds = groupBy(node.certificateRequests ?? [], ({ approved, use }) => (approved ? 'unsigned' : use))
    return kinds.map((requests): Draft => {
      const isLate = requests.some(({ since }) => node.now - since > PATIENCE_MS)
      const isDown = requests.some(({ use, node: name = '' }) => use === 'serving' && servesNone.has(name))
      return {
        ...diagnosisOf(requests),
        severity: isLate ? (isDown ? 'error' : 'warning') : 'note',
        evidence: requests.map((request) => describe(request, node.now)),
        symptoms: isDown ? ['`kubectl logs`, exec and metrics fail there with "tls: internal error"'] : [],
        breaks: isDown ? [KUBELET_SERVER] : [],
      }
    })
  },
})

function diagnosisOf(requests: Request[]): Pick<Draft, 'subject' | 'message' | 'advice' | 'followsAnywhere'> {
  const { approved, use } = requests[0]!
  const followsAnywhere = ['kube-controller-manager', PART.storage]
  if (approved) {
    return {
      subject: 'unsigned',
      message: "Kubelets' certificate requests are approved, but not signed",
      advice: "kube-controller-manager signs them. Look at its log, its --cluster-signing-* flags and the CA's key.",
      followsAnywhere,
    }
  }
  const fitting = requests.filter(({ fits, name }) => fits && /^\w[\w.-]*$/.test(name)).slice(0, MOST_NAMED)
  const approval = [
    fitting.length > 0 &&
      `If the names above are right, run \`kubectl certificate approve ${fitting.map(({ name }) => name).join(' ')}\`.`,
    'Never approve requests unseen: whoever gets such a certificate can pose as a node.',
  ]
  const advice = (cause: string) => [cause, ...approval].filter(Boolean).join(' ')
  if (use === 'serving') {
    return {
      subject: use,
      message: "Kubelets' requests for serving certificates are not approved",
      advice: advice('Kubernetes never approves these itself, so each renewal needs you or an approver.'),
    }
  }
  return {
    subject: use,
    message: "Kubelets' requests for client certificates are not approved",
    advice: advice(
      'kube-controller-manager approves these while the ClusterRoleBindings kubeadm:node-autoapprove-bootstrap and kubeadm:node-autoapprove-certificate-rotation exist.',
    ),
    followsAnywhere,
  }
}

function describe({ name, user, node, since, names, fits }: Request, now: number): string {
  const asks = names.length > 0 ? `, and asks for ${names.join(', ')}` : ''
  const doubt = node ? ', which does not fit its Node' : ', but is not from a Node'
  return `${name} of ${user} has waited ${ageText(now - since)}${asks}${fits ? '' : doubt}`
}
