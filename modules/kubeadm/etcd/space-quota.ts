import type { LocalEtcd } from '#agent/kubeadm/local-etcd.ts'

export const QUOTA_FLAG = 'quota-backend-bytes'
const DEFAULT_QUOTA = 2 * 2 ** 30

/** In bytes, by the member's settings. A negative setting turns the quota off, which gives undefined. */
export function quotaOf({ flags }: LocalEtcd): number | undefined {
  const quota = Number(flags[QUOTA_FLAG]) || DEFAULT_QUOTA
  return quota > 0 ? quota : undefined
}
