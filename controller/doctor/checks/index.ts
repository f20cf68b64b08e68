import type { Check } from '../check.ts'
import type { CheckId } from '../finding.ts'
import { certExpiry } from './cert-expiry.ts'
import { certSan } from './cert-san.ts'
import { cniConflict } from './cni-conflict.ts'
import { controlPlaneHealth } from './control-plane-health.ts'
import { etcdMembers } from './etcd-members.ts'
import { kernelPending } from './kernel-pending.ts'
import { leftBehind } from './left-behind.ts'
import { nodePrereqs } from './node-prereqs.ts'
import { pendingRestart } from './pending-restart.ts'
import { pkiMismatch } from './pki-mismatch.ts'
import { proxyEnv } from './proxy-env.ts'
import { staleAddress } from './stale-address.ts'
import { staleToken } from './stale-token.ts'
import { strayManifest } from './stray-manifest.ts'
import { webhook } from './webhook.ts'

export const CHECKS: Record<CheckId, Check> = {
  'stray-manifest': strayManifest,
  'stale-address': staleAddress,
  'pki-mismatch': pkiMismatch,
  'cert-expiry': certExpiry,
  'cert-san': certSan,
  'proxy-env': proxyEnv,
  'stale-token': staleToken,
  'cni-conflict': cniConflict,
  'node-prereqs': nodePrereqs,
  'kernel-pending': kernelPending,
  'pending-restart': pendingRestart,
  'etcd-members': etcdMembers,
  'control-plane-health': controlPlaneHealth,
  webhook,
  'left-behind': leftBehind,
}
