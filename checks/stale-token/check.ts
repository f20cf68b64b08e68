import { clusterSeenBy, defineCheck, PART } from '#controller/doctor/check.ts'
import { unique } from '#lib/data.ts'
import { count, listSome } from '#lib/words.ts'
import { SERVICE_TIMEOUT, UNAUTHORIZED } from '../shared/errors.ts'

export default defineCheck({
  id: 'stale-token',
  finds: 'service-account tokens, in Secrets or mounted in pods, that no current key signed',
  after: ['proxy-env'],
  explains: [
    { ...SERVICE_TIMEOUT, rank: 3, cause: "kube-proxy's token is from an old key" },
    { ...UNAUTHORIZED, rank: 1, cause: 'the token is from an old service-account key' },
  ],
  repairs: { 'refresh-sa-tokens': { fixOrder: 70 } },
  needs: ['mountedTokens', 'pki', 'staleSecrets', 'cluster'],
  evaluate(node, facts) {
    const accepted = facts.planes.flatMap(({ pki }) => pki?.serviceAccount?.accepted ?? [])
    const stale = (node.mountedTokens ?? []).filter(({ keyId }) => accepted.length > 0 && !accepted.includes(keyId))
    const pods = unique(stale.map(({ pod }) => pod))
    const secrets = clusterSeenBy(node, facts) ? (node.staleSecrets ?? []) : []
    if (pods.length + secrets.length === 0) return []
    return [
      {
        subject: 'tokens',
        severity: 'error',
        message: 'Service-account tokens are from a key that the API no longer accepts',
        evidence: [
          ...pods.map((pod) => `pod ${pod} holds one`),
          ...(secrets.length > 0 ? [`${count(secrets.length, 'Secret')} with one: ${listSome(secrets, 3)}`] : []),
        ],
        symptoms: ['"Unauthorized" in pods, such as kube-proxy\'s "Failed to retrieve node info"'],
        repair: { playbook: 'refresh-sa-tokens' },
        followsAnywhere: [PART.tokens],
      },
    ]
  },
})
