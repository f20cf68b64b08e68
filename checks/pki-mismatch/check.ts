import { defineCheck, PART } from '#controller/doctor/check.ts'
import type { ClusterFacts, Draft, NodeFacts } from '#controller/doctor/check.ts'
import { unique } from '#lib/data.ts'
import { UNAUTHORIZED, UNKNOWN_AUTHORITY } from '../shared/errors.ts'
import { foreignTrust } from '../shared/pki/foreign-trust.ts'
import { partsUsing } from '../shared/pki/parts.ts'
import { fixPki } from '../shared/pki/remedy.ts'
import { sharedRepairs } from '../shared/repairs.ts'

const SECOND_INIT = 'A second `kubeadm init` leaves this behind.'
const KEY_USERS = [PART.tokens, 'kube-apiserver', 'kube-controller-manager']

export default defineCheck({
  id: 'pki-mismatch',
  finds:
    "a key that does not fit its certificate, a leaf from another CA, and a CA or service-account key that differs between hosts or from the cluster's",
  after: ['stale-address'],
  explains: [
    { ...UNAUTHORIZED, rank: 2, cause: 'the control planes have different keys' },
    {
      ...UNKNOWN_AUTHORITY,
      rank: 1,
      cause: 'a second `kubeadm init` made new CAs, or files of two clusters were mixed',
    },
  ],
  repairs: sharedRepairs('fix-pki'),
  needs: ['pki', 'cluster'],
  uses: ['credentials'],
  evaluate(node, facts) {
    const authorities = foreignAuthorities(node, facts)
    // Beside a wrong CA it is the right leaves that look foreign.
    return [...authorities, ...(authorities.length > 0 ? [] : misfits(node)), ...serviceAccount(node, facts)]
  },
})

/** The repair, if it can make each of these files again. */
function cureOf({ host, credentials = [] }: NodeFacts, paths: string[]): Partial<Draft> {
  const isMendable = (path: string) =>
    credentials.some((fault) => fault.path === path && fault.kind !== 'shared' && !fault.obstacle)
  return paths.every(isMendable) ? { repair: fixPki(host), advice: undefined } : {}
}

function foreignAuthorities(node: NodeFacts, facts: ClusterFacts): Draft[] {
  return foreignTrust(node, facts).map(({ authority, odd, usual }): Draft => ({
    subject: authority,
    severity: 'error',
    message: `The CA of ${authority} is not the one that the rest of the cluster has`,
    evidence: [...odd, usual].map(({ place, keyIds }) => `${place} has the key ${keyIds.map(brief).join(', ')}`),
    symptoms: ['"x509: certificate signed by unknown authority"'],
    advice: !authority.endsWith('.crt')
      ? 'Copy that CA from one of those hosts, and have it reissue the certificates here.'
      : node.role === 'worker'
        ? `${SECOND_INIT} Restore the old CA on the control plane, or reset this node and join it again.`
        : `${SECOND_INIT} Restore that CA and its key from another control plane or a backup, then reissue what it signs.`,
    breaks: odd.flatMap(({ place }) => partsUsing(place)),
    ...cureOf(
      node,
      odd.map(({ place }) => place),
    ),
  }))
}

function misfits(node: NodeFacts): Draft[] {
  return (node.pki?.certificates ?? []).flatMap(({ path, kind, wrongKey, notFrom }): Draft | [] => {
    const draft = { subject: path, severity: 'error' as const, breaks: partsUsing(path), follows: [path] }
    const reissue = /^\/etc\/kubernetes\/|\/pki\//.test(path)
      ? 'Restore the pair from a backup, or move it away and have `kubeadm init phase` make it again.'
      : 'Restore the pair from a backup, or have the installer that made it make it again.'
    if (wrongKey) {
      return {
        ...draft,
        message: 'A private key does not fit its certificate',
        evidence: [
          wrongKey === path ? `the key in ${path} is for another certificate` : `${wrongKey} is not the key of ${path}`,
        ],
        symptoms: ['"tls: private key does not match public key", at the next start'],
        advice:
          kind === 'ca' ? 'Restore the pair from another control plane or a backup. Never make a new CA.' : reissue,
        ...cureOf(node, [path]),
      }
    }
    if (!notFrom) return []
    return {
      ...draft,
      message: 'A certificate is from another CA',
      evidence: [`${path} was not issued by ${notFrom}`],
      symptoms: ['"x509: certificate signed by unknown authority", or "Unauthorized"'],
      advice: reissue,
      ...cureOf(node, [path]),
    }
  })
}

function serviceAccount(node: NodeFacts, { planes }: ClusterFacts): Draft[] {
  const signing = node.pki?.serviceAccount?.signing ?? []
  const rejecting = (signer: NodeFacts) =>
    planes.filter(({ pki }) => {
      const accepted = pki?.serviceAccount?.accepted
      return accepted && signer.pki?.serviceAccount?.signing.some(({ keyId }) => !accepted.includes(keyId))
    })
  const against = rejecting(node)
  // An odd one out also rejects the others, who are not at fault.
  if (against.length === 0 || planes.some((other) => rejecting(other).length > against.length)) return []
  return [
    {
      subject: 'service-account',
      severity: 'error',
      message: against.includes(node)
        ? 'The service-account key does not fit sa.pub'
        : 'The service-account key differs between control planes',
      evidence: [
        ...unique(signing.map(({ path, keyId }) => `${path} is the key ${brief(keyId)}`)),
        ...against.map(
          ({ host, pki }) => `${host} accepts ${pki!.serviceAccount!.accepted.map(brief).join(', ') || 'none'}`,
        ),
      ],
      symptoms: ['pods get "Unauthorized", depending on which control plane signed and which answers'],
      advice: `${SECOND_INIT} Put one pair of sa.key and sa.pub on every control plane, then run refresh-sa-tokens.`,
      breaks: KEY_USERS,
      follows: [PART.tokens],
    },
  ]
}

function brief(keyId: string): string {
  return keyId.slice(0, 8)
}
