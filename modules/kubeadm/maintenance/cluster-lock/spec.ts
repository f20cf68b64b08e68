import { defaulted, defineSpec, defineStep, flag, integer } from '#protocol/spec.ts'

export { lockFile } from '#protocol/lock-file.ts'

export const releaseLock = defineStep<LockRequest & { run?: string }>('release_lock')

export const clusterLock = defineSpec({
  name: 'cluster_lock',
  about:
    "Takes a lock file on each control plane and etcd host, the Lease kube-system/nodemend-disruption, and kured's lock " +
    'where kured runs, until the enclosing block or the batch ends. They expire 40 s after a run dies. If one is lost, ' +
    'the next step of every host fails.',
  args: {
    timeout: defaulted(integer, 60, 'Seconds to wait while someone else holds it.'),
    optional: defaulted(
      flag,
      false,
      'Go on with the lock files alone if no API server answers, or the Lease cannot be written.',
    ),
  },
  // The run may have broken the API.
  guard: () => ({ before: true, forBatch: true, args: { optional: true } }),
  unlock: releaseLock,
})

export interface LockRequest {
  holder: string
  /** Seconds after which an API server counts as not answering. */
  patience?: number
}

export interface HoldRequest extends LockRequest {
  seconds: number
  /** Fails unless the lock is still the holder's. */
  renewal?: boolean
  /** Nothing will be written, so a claim that looks expired need not be watched. */
  preview?: boolean
  /** A holder whose lock files have run out, so that its claims need not be watched. */
  expired?: string
  /** For a run that has the lock files: it had the Lease before the API was away, or has never had it. */
  recover?: 'unsure' | 'none'
}

export const holdLock = defineStep<HoldRequest, { pending?: boolean }>('hold_lock')
