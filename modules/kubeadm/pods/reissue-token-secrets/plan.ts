import type { Change, Planner, Wait } from '#agent/api/plan.ts'
import { fullName, type Secret } from '#agent/formats/kube-objects.ts'
import { staleTokenSecrets } from '#agent/kubeadm/tokens.ts'
import type * as specs from './spec.ts'

/** The controller manager fills in a token only where there is none. */
export const reissueTokenSecrets: Planner<typeof specs.reissueTokenSecrets> = async (_, host) => {
  const stale = await staleTokenSecrets(host)
  const pathOf = ({ metadata }: Secret) => `/api/v1/namespaces/${metadata.namespace}/secrets/${metadata.name}`
  const changes = stale.map((secret): Change => {
    const edits = [{ at: ['data', 'token'], from: secret.data!.token }]
    return { kind: 'api-patch', path: pathOf(secret), edits, why: 'its token is from another key' }
  })
  const waits = stale.map((secret): Wait => ({
    what: `a new token in ${fullName(secret.metadata)}`,
    timeout: 120,
    hint: 'kube-controller-manager issues it. See whether that runs, and leads.',
    async until() {
      const now = await host.api().get<Secret>(pathOf(secret))
      return !now || Boolean(now.data?.token) || 'it has none yet'
    },
  }))
  const isSettled: Wait = {
    what: 'every token Secret to be valid',
    timeout: 0,
    hint: 'A controller manager still signs with another key. Run `nodemend doctor`.',
    until: async () => (await staleTokenSecrets(host)).length === 0 || 'some are not',
  }
  return { changes, waits: [...waits, isSettled], result: { secrets: stale.map(({ metadata }) => fullName(metadata)) } }
}
