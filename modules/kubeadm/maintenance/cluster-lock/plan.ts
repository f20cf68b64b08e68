import { setTimeout as sleep } from 'node:timers/promises'
import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { leasePath, type Lease, type Workload } from '#agent/formats/kube-objects.ts'
import { findKured } from '#agent/kubeadm/kured.ts'
import { asBookkeeping } from '#agent/kubeadm/repair-state.ts'
import { NodemendError } from '#lib/errors.ts'
import { within } from '#lib/stopping.ts'
import { LOCK_NAME, runOfHolder } from '#protocol/lock-holder.ts'
import type * as specs from './spec.ts'
import type { HoldRequest, LockRequest } from './spec.ts'

export { lockFile } from './plan-file.ts'

/** Someone else's entry in the Lease or in kured's lock. */
interface Claim {
  holder: string
  /** Differs after each renewal. */
  record: string
  description: string
  milliseconds: number
  /** By the clock of whoever wrote it. */
  written: number
}

const LEASE = leasePath('kube-system', LOCK_NAME)
/** Longer than a holder takes between renewals. */
const WATCH_MS = 15_000
const LOOK_EVERY_MS = 1000

/** Since when this agent has seen each claim unchanged, by its own monotonic clock. */
let seenSince = new Map<string, number>()

/** Takes or renews it. Each write names the value that it replaces, so of two rivals only one succeeds. */
export const holdLock: Planner<typeof specs.holdLock> = async (args, host) => {
  const { holder, seconds } = args
  const lock = await (args.recover ? onceAbandoned : args.renewal ? stillHeld : onceFree)(args, host)
  if (!lock) return { result: { pending: true } }
  const { lease, kured } = lock
  seenSince.clear()
  const now = new Date().toISOString()
  // A Lease's times have six decimals.
  const spec = { holderIdentity: holder, leaseDurationSeconds: seconds, renewTime: now.replace('Z', '000Z') }
  const object = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name: LOCK_NAME }, spec }
  const changes: Change[] = [
    lease
      ? { kind: 'api-patch', path: LEASE, edits: [{ at: ['spec'], from: lease.spec, to: spec }] }
      : { kind: 'api-create', path: LEASE, object },
  ]
  if (kured) changes.push(kured.set({ nodeID: holder, created: now, TTL: seconds * 1e9 }))
  return { changes: asBookkeeping(changes) }
}

/** With `run`, it frees the lock of that run, whichever process took it. */
export const releaseLock: Planner<typeof specs.releaseLock> = async ({ holder, run, patience }, host) => {
  const { lease, kured } = await readLock({ holder, patience }, host)
  const isOurs = (name = '') => (run ? runOfHolder(name) === run : name === holder)
  const changes: Change[] = kured?.locks.some(({ nodeID }) => isOurs(nodeID)) ? [kured.set(undefined)] : []
  if (lease && isOurs(lease.spec?.holderIdentity)) {
    changes.push({ kind: 'api-patch', path: LEASE, edits: [{ at: ['spec'], from: lease.spec, to: {} }] })
  }
  return { changes: asBookkeeping(changes), result: { released: changes.length > 0 } }
}

async function stillHeld(args: LockRequest, host: Host) {
  const lock = await readLock(args, host)
  if (lock.rivals[0]) throw locked(lock.rivals[0].description)
  if (lock.lease?.spec?.holderIdentity === args.holder) return lock
  throw locked(`the Lease kube-system/${LOCK_NAME} has been released or deleted`)
}

/**
 * Clocks differ between hosts, so a claim has expired only once it has been seen unchanged for its whole duration.
 * One that this host's clock takes for expired too is watched for a shorter time, and within this call.
 */
async function onceFree(args: HoldRequest, host: Host) {
  let first: Claim[] | undefined
  for (;;) {
    const lock = await readLock(args, host).catch((error: unknown) => {
      // Nobody can renew while the API is away, and the rival may be the one who is restarting it.
      seenSince.clear()
      throw first ? locked(first[0]!.description) : error
    })
    const rivals = lock.rivals.filter(({ holder }) => holder !== args.expired)
    const now = performance.now()
    const watched = (first ??= rivals).map(({ record }) => record)
    seenSince = new Map(rivals.map(({ record }) => [record, seenSince.get(record) ?? now]))
    let wait = 0
    for (const { record, description, milliseconds, written } of rivals) {
      const unchanged = now - seenSince.get(record)!
      if (unchanged >= milliseconds) continue
      const looksExpired = written + milliseconds <= Date.now()
      if (!looksExpired || !watched.includes(record)) throw locked(description)
      wait = Math.max(wait, Math.min(milliseconds, WATCH_MS) - unchanged)
    }
    if (wait === 0 || args.preview) return lock
    await sleep(Math.min(wait, LOOK_EVERY_MS))
  }
}

/**
 * A restore brings back the claims of its day, which nobody renews. One that is renewed is a rival that knows no lock
 * files. Undefined while that cannot be told yet, or while kured has its own lock and the run never had it.
 */
async function onceAbandoned(args: HoldRequest, host: Host) {
  const earlier = seenSince
  // Nobody can renew while the API is away, so a failed read starts the watch afresh.
  seenSince = new Map()
  const lock = await readLock(args, host)
  const [runs, others] = [true, false].map((isRun) =>
    lock.rivals.filter(({ holder }) => Boolean(runOfHolder(holder)) === isRun),
  ) as [Claim[], Claim[]]
  const now = performance.now()
  const renewed = earlier.size > 0 ? runs.find(({ record }) => !earlier.has(record)) : undefined
  const rival = renewed ?? (args.recover === 'unsure' ? others[0] : undefined)
  if (rival) throw locked(rival.description)
  seenSince = new Map(runs.map(({ record }) => [record, earlier.get(record) ?? now]))
  return others.length === 0 && [...seenSince.values()].every((since) => now - since >= WATCH_MS) ? lock : undefined
}

async function readLock({ holder, patience }: LockRequest, host: Host) {
  const reading = host.api().get<Lease>(LEASE)
  const late = new NodemendError('api-unreachable', `The Kubernetes API did not answer within ${patience} s`)
  const [lease, kured] = await Promise.all([
    patience ? within(patience, reading, late) : reading,
    host.api().list<Workload>('/apis/apps/v1/daemonsets').then(findKured),
  ])
  const rivals = (kured?.locks ?? [])
    .filter(({ nodeID }) => nodeID !== holder)
    .map((lock): Claim => ({
      holder: lock.nodeID,
      record: JSON.stringify(lock),
      description: `kured's lock is held by ${lock.nodeID}`,
      milliseconds: lock.TTL ? lock.TTL / 1e6 : Infinity,
      written: Date.parse(lock.created),
    }))
  const { holderIdentity, renewTime = '', leaseDurationSeconds = 0 } = lease?.spec ?? {}
  if (holderIdentity && holderIdentity !== holder) {
    rivals.unshift({
      holder: holderIdentity,
      record: JSON.stringify(lease!.spec),
      description: `${holderIdentity} holds the cluster's lock, the Lease kube-system/${LOCK_NAME}`,
      milliseconds: leaseDurationSeconds * 1000,
      written: Date.parse(renewTime),
    })
  }
  return { lease, kured, rivals }
}

function locked(message: string): NodemendError {
  return new NodemendError('locked', message, { hint: 'Wait until that work is over, and run again.' })
}
