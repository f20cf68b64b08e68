import type { Modules } from '../../module.ts'
import { bypassWebhook } from './bypass-webhook.ts'
import { cniConflict, podNetworks } from './cni-conflict.ts'
import { quarantineManifests } from './quarantine-manifests.ts'
import { recreatePods } from './recreate-pods.ts'
import { podsWithStaleTokens, reissueTokenSecrets, tokenKeys } from './tokens.ts'

export const modules: Modules = {
  quarantine_manifests: quarantineManifests,
  token_keys: tokenKeys,
  pods_with_stale_tokens: podsWithStaleTokens,
  reissue_token_secrets: reissueTokenSecrets,
  recreate_pods: recreatePods,
  pod_networks: podNetworks,
  cni_conflict: cniConflict,
  bypass_webhook: bypassWebhook,
}
