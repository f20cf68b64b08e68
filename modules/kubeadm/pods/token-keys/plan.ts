import type { Planner } from '#agent/api/plan.ts'
import { findStaticPod } from '#agent/kubeadm/static-pods.ts'
import { serviceAccountKeys } from '#agent/kubeadm/tokens.ts'
import { refuse } from '#lib/errors.ts'
import type * as specs from './spec.ts'

export const tokenKeys: Planner<typeof specs.tokenKeys> = (_, host) => {
  if (!findStaticPod(host, 'kube-apiserver')) return { result: { accepted: [], signing: [] } }
  const { accepted, signing } = serviceAccountKeys(host)
  const wrong = signing.find(({ keyId }) => !accepted.includes(keyId))
  if (!wrong && signing.length > 0) return { result: { accepted, signing: signing.map(({ keyId }) => keyId) } }
  refuse(
    `This API server would reject tokens signed with ${wrong?.path ?? 'a missing key'}`,
    'Restore sa.key and sa.pub as a pair first.',
  )
}
