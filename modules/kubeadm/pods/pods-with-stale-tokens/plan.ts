import type { Planner } from '#agent/api/plan.ts'
import { mountedTokens } from '#agent/kubeadm/tokens.ts'
import type * as specs from './spec.ts'

export const podsWithStaleTokens: Planner<typeof specs.podsWithStaleTokens> = ({ accepted }, host) => {
  const stale = mountedTokens(host).filter(({ keyId }) => !accepted.includes(keyId))
  return { result: { uids: [...new Set(stale.map(({ uid }) => uid))] } }
}
