import { defineCheck, type Draft } from '#controller/doctor/check.ts'
import { count } from '#lib/words.ts'
import type { Facts } from '#protocol/health.ts'
import { API_REFUSED, EXPIRED, NOT_READY, UNAUTHORIZED } from '../shared/errors.ts'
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
  repairs: { 'renew-certs': { fixOrder: 30 } },
  needs: ['pki'],
  evaluate: ({ pki, now }) => (pki?.certificates ?? []).flatMap((certificate) => evaluateOne(certificate, now) ?? []),
})

function evaluateOne({ path, kind, notBefore, notAfter, notFrom }: Certificate, now: number): Draft | undefined {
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
  if (kind === 'ca')
    return { ...draft, message: `A CA ${when}`, advice: 'Rotate it by hand: nodemend never replaces a CA.' }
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
    ...(notFrom ? { advice: 'Have the CA that issued it renew it.' } : { repair: { playbook: 'renew-certs' } }),
  }
}

function timeOf(milliseconds: number): string {
  return `${new Date(milliseconds).toISOString().slice(0, 16).replace('T', ' ')} UTC`
}
