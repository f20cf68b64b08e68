import { defineCheck, type Draft, type NodeFacts } from '#controller/doctor/check.ts'
import { count } from '#lib/words.ts'
import type { Facts } from '#protocol/health.ts'
import { API_REFUSED, EXPIRED, NOT_READY, UNAUTHORIZED } from '../shared/errors.ts'
import { HOST_PART } from '../shared/host/parts.ts'
import { partsUsing } from '../shared/pki/parts.ts'

type Certificate = Facts['pki']['certificates'][number]

const DAY = 86_400_000
const WARNING_DAYS = 30
const X509_ERROR = '"x509: certificate has expired or is not yet valid"'

export default defineCheck({
  id: 'cert-expiry',
  finds: `a certificate that has expired or will within ${WARNING_DAYS} days, also in kubeconfigs and kubelet's folder`,
  after: ['pki-mismatch'],
  explains: [
    { ...UNAUTHORIZED, rank: 3, cause: 'the client certificate has expired' },
    { ...EXPIRED, rank: 1, cause: 'a certificate has expired' },
    { ...API_REFUSED, rank: 2, cause: "the API server cannot use etcd's expired certificates" },
    { ...NOT_READY, rank: 2, cause: "kubelet's client certificate has expired" },
  ],
  repairs: { 'renew-ca': { fixOrder: 29 }, 'renew-certs': { fixOrder: 30 } },
  needs: ['pki'],
  evaluate(node, { nodes }) {
    // renew-certs refuses an expired CA, and renew-ca renews the leaves too.
    const playbook = nodes.some(hasExpiredCa) ? 'renew-ca' : 'renew-certs'
    const drafts = (node.pki?.certificates ?? []).flatMap((each) => evaluateOne(each, node, playbook) ?? [])
    return drafts.map((draft) => ({ ...draft, follows: [HOST_PART.clock] }))
  },
})

function hasExpiredCa(node: NodeFacts): boolean {
  return (node.pki?.certificates ?? []).some((each) => each.notAfter < node.now && isClustersCa(each, node))
}

/** The PKI's folder may also hold the CA of something else, such as an OIDC provider. */
function isClustersCa({ kind, path }: Certificate, { pki }: NodeFacts): boolean {
  return kind === 'ca' && (pki?.trust ?? []).some(({ place }) => place === path)
}

/** `playbook` is the repair for a leaf. */
function evaluateOne(certificate: Certificate, node: NodeFacts, playbook: string): Draft | undefined {
  const { path, kind, notBefore, notAfter, notFrom } = certificate
  const { now } = node
  const broken = { severity: 'error' as const, symptoms: [X509_ERROR], breaks: partsUsing(path) }
  if (notBefore > now) {
    return {
      ...broken,
      subject: path,
      message: 'Certificates are not valid yet',
      evidence: [`${path} is valid from ${timeOf(notBefore)}, and the host's clock says ${timeOf(now)}`],
      advice: 'Set the clock right, here or on the host that issued them.',
    }
  }
  if (notAfter - now > WARNING_DAYS * DAY) return undefined
  const expired = notAfter < now
  const state = expired ? 'expired' : 'expires'
  const left = expired ? '' : `, in ${count(Math.floor((notAfter - now) / DAY), 'day')}`
  const draft = {
    ...(expired ? broken : { severity: 'warning' as const }),
    subject: path,
    evidence: [`${path} ${state} on ${timeOf(notAfter).slice(0, 10)}${left}`],
  }
  const when = expired ? 'has expired' : `expires within ${WARNING_DAYS} days`
  if (isClustersCa(certificate, node)) return { ...draft, message: `A CA ${when}`, repair: { playbook: 'renew-ca' } }
  if (kind === 'ca')
    return { ...draft, message: `A CA from outside the cluster ${when}`, advice: 'Get a new copy from its owner.' }
  if (kind === 'kubelet-serving') {
    const isSelfMade = path.endsWith('/kubelet.crt')
    return {
      ...draft,
      // A kubeadm API server does not check the one that kubelet makes itself.
      severity: isSelfMade ? 'note' : draft.severity,
      message: `kubelet's serving certificate ${when}`,
      symptoms: ['clients that verify kubelets, such as metrics-server, fail once it has expired'],
      advice: isSelfMade
        ? 'Delete it and its key, and restart kubelet, which makes a new pair.'
        : 'If the cluster signs it, approve the request that `kubectl get csr` shows as pending.',
    }
  }
  return {
    ...draft,
    message: expired ? 'Certificates have expired' : `Certificates expire within ${WARNING_DAYS} days`,
    ...(notFrom ? { advice: 'Have the CA that issued it renew it.' } : { repair: { playbook } }),
  }
}

function timeOf(milliseconds: number): string {
  return `${new Date(milliseconds).toISOString().slice(0, 16).replace('T', ' ')} UTC`
}
