import { fullName } from '#agent/formats/kube-objects.ts'
import * as tokens from '#agent/kubeadm/tokens.ts'
import { defineCollector, NODES } from '../collector.ts'

export const mountedTokens = defineCollector({ on: NODES }, ({ host }) => tokens.mountedTokens(host))

/** The token Secrets that none of this control plane's keys signed. */
export const staleSecrets = defineCollector({ on: ['control-plane'], fromApi: true }, async ({ host, api }) => {
  await api()
  return (await tokens.staleTokenSecrets(host)).map(({ metadata }) => fullName(metadata))
})
