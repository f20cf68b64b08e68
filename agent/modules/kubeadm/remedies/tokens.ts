import type { Change } from '../../../../protocol/change.ts'
import { NodemendError } from '../../../../protocol/errors.ts'
import type * as specs from '../../../../protocol/modules/remedies.ts'
import { findStaticPod } from '../../../cluster/static-pods.ts'
import { mountedTokens, serviceAccountKeys, staleTokenSecrets } from '../../../cluster/tokens.ts'
import { fullName, type Secret } from '../../../formats/kube-objects.ts'
import type { Module, Wait } from '../../module.ts'

export const tokenKeys: Module<typeof specs.tokenKeys> = (_, host) => {
  if (!findStaticPod(host, 'kube-apiserver')) return { result: { accepted: [], signing: [] } }
  const { accepted, signing } = serviceAccountKeys(host)
  const wrong = signing.find(({ keyId }) => !accepted.includes(keyId))
  if (!wrong && signing.length > 0) return { result: { accepted, signing: signing.map(({ keyId }) => keyId) } }
  throw new NodemendError(
    'refused',
    `This API server would reject tokens signed with ${wrong?.path ?? 'a missing key'}`,
    {
      hint: 'Restore sa.key and sa.pub as a pair first.',
    },
  )
}

export const podsWithStaleTokens: Module<typeof specs.podsWithStaleTokens> = ({ accepted }, host) => {
  const stale = mountedTokens(host).filter(({ keyId }) => !accepted.includes(keyId))
  return { result: { uids: [...new Set(stale.map(({ uid }) => uid))] } }
}

/** The controller manager fills in a token only where there is none. */
export const reissueTokenSecrets: Module<typeof specs.reissueTokenSecrets> = async (_, host) => {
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
