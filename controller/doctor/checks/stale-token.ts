import { count, listSome } from '../../report/text.ts'
import { clusterSeenBy, PART, unique, type Check } from '../check.ts'

export const staleToken: Check = {
  finds: 'service-account tokens, in Secrets or mounted in pods, that no current key signed',
  repairs: ['refresh-sa-tokens'],
  needs: ['mountedTokens', 'pki', 'staleSecrets', 'cluster'],
  judge(node, survey) {
    const accepted = survey.planes.flatMap(({ pki }) => pki?.serviceAccount?.accepted ?? [])
    const stale = (node.mountedTokens ?? []).filter(({ keyId }) => accepted.length > 0 && !accepted.includes(keyId))
    const pods = unique(stale.map(({ pod }) => pod))
    const secrets = clusterSeenBy(node, survey) ? (node.staleSecrets ?? []) : []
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
}
