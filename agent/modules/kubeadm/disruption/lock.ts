import { setTimeout as sleep } from 'node:timers/promises'
import type { Change } from '../../../../protocol/change.ts'
import { NodemendError } from '../../../../protocol/errors.ts'
import { LOCK_NAME, runOfHolder } from '../../../../protocol/lock-holder.ts'
import { flagsOf } from '../../../cluster/static-pods.ts'
import type { Lease, Workload } from '../../../formats/kube-objects.ts'
import type { Host } from '../../../host/host.ts'
import type { Planner } from '../../module.ts'
import { asBookkeeping } from '../../../cluster/notes.ts'

/** `TTL` is in nanoseconds, and 0 means for ever. */
interface KuredLock {
  nodeID: string
  created: string
  TTL?: number
}

/** Someone else's entry in the Lease or in kured's lock. */
interface Claim {
  /** Differs after each renewal. */
  record: string
  description: string
  milliseconds: number
  /** By the clock of whoever wrote it. */
  written: number
}

interface Asking {
  holder: string
  /** Seconds after which an API server counts as not answering. */
  patience?: number
}

interface Holding extends Asking {
  seconds: number
  /** Fails unless the lock is still the holder's. */
  renewal?: boolean
  /** Nothing will be written, so a claim that looks expired need not be watched. */
  preview?: boolean
}

const LEASE = `/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/${LOCK_NAME}`
/** Longer than a holder takes between renewals. */
const WATCH_MS = 15_000
const LOOK_EVERY_MS = 1000

/** Since when this agent has seen each claim unchanged, by its own monotonic clock. */
let seenSince = new Map<string, number>()

/** Takes or renews it. Each write names the value that it replaces, so of two rivals only one succeeds. */
export const holdLock: Planner<Holding> = async (args, host) => {
  const { holder, seconds } = args
  const { lease, kured } = await (args.renewal ? stillHeld : onceFree)(args, host)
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
export const releaseLock: Planner<Asking & { run?: string }> = async ({ holder, run, patience }, host) => {
  const { lease, kured } = await readLock({ holder, patience }, host)
  const isOurs = (name = '') => (run ? runOfHolder(name) === run : name === holder)
  const changes: Change[] = kured?.locks.some(({ nodeID }) => isOurs(nodeID)) ? [kured.set(undefined)] : []
  if (lease && isOurs(lease.spec?.holderIdentity)) {
    changes.push({ kind: 'api-patch', path: LEASE, edits: [{ at: ['spec'], from: lease.spec, to: {} }] })
  }
  return { changes: asBookkeeping(changes), result: { released: changes.length > 0 } }
}

async function stillHeld(args: Asking, host: Host) {
  const lock = await readLock(args, host)
  if (lock.rivals[0]) throw locked(lock.rivals[0].description)
  if (lock.lease?.spec?.holderIdentity === args.holder) return lock
  throw locked(`the Lease kube-system/${LOCK_NAME} has been released or deleted`)
}

/**
 * Clocks differ between hosts, so a claim has expired only once it has been seen unchanged for its whole duration.
 * One that this host's clock takes for expired too is watched for a shorter time, and within this call.
 */
async function onceFree(args: Holding, host: Host) {
  let first: Claim[] | undefined
  for (;;) {
    const lock = await readLock(args, host).catch((error: unknown) => {
      // Nobody can renew while the API is away, and the rival may be the one who is restarting it.
      seenSince.clear()
      throw first ? locked(first[0]!.description) : error
    })
    const { rivals } = lock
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

async function readLock({ holder, patience }: Asking, host: Host) {
  const [lease, kured] = await Promise.all([within(patience, host.api().get<Lease>(LEASE)), findKured(host)])
  const rivals = (kured?.locks ?? [])
    .filter(({ nodeID }) => nodeID !== holder)
    .map((lock): Claim => ({
      record: JSON.stringify(lock),
      description: `kured's lock is held by ${lock.nodeID}`,
      milliseconds: lock.TTL ? lock.TTL / 1e6 : Infinity,
      written: Date.parse(lock.created),
    }))
  const { holderIdentity, renewTime = '', leaseDurationSeconds = 0 } = lease?.spec ?? {}
  if (holderIdentity && holderIdentity !== holder) {
    rivals.unshift({
      record: JSON.stringify(lease!.spec),
      description: `${holderIdentity} holds the cluster's lock, the Lease kube-system/${LOCK_NAME}`,
      milliseconds: leaseDurationSeconds * 1000,
      written: Date.parse(renewTime),
    })
  }
  return { lease, kured, rivals }
}

function within<T>(seconds: number | undefined, answer: Promise<T>): Promise<T> {
  if (!seconds) return answer
  const silence = sleep(seconds * 1000, undefined, { ref: false }).then(() => {
    throw new NodemendError('api-unreachable', `The Kubernetes API did not answer within ${seconds} s`)
  })
  return Promise.race([answer, silence])
}

/** kured keeps its lock in an annotation of its DaemonSet. Where it reboots several at once, every place is taken. */
async function findKured(host: Host) {
  const all = await host.api().list<Workload>('/apis/apps/v1/daemonsets')
  const daemonSet = all.find(({ metadata }) => /(?:^|-)kured$/.test(metadata.name))
  if (!daemonSet) return undefined
  const { metadata, spec } = daemonSet
  const flags = flagsOf({ metadata, spec: spec.template.spec })
  const key = flags['lock-annotation'] ?? 'weave.works/kured-node-lock'
  const places = Number(flags.concurrency ?? 1)
  const from = metadata.annotations?.[key]
  const set = (lock: KuredLock | undefined): Change => ({
    kind: 'api-patch',
    path: `/apis/apps/v1/namespaces/${metadata.namespace}/daemonsets/${metadata.name}`,
    edits: [
      {
        at: ['metadata', 'annotations', key],
        from,
        to: lock && JSON.stringify(places > 1 ? { maxOwners: places, locks: Array(places).fill(lock) } : lock),
      },
    ],
  })
  return { locks: from ? kuredLocks(from) : [], set }
}

function kuredLocks(annotation: string): KuredLock[] {
  try {
    const value = JSON.parse(annotation) as KuredLock | { locks: KuredLock[] | null }
    return 'locks' in value ? (value.locks ?? []) : [value]
  } catch {
    return [{ nodeID: annotation, created: '' }]
  }
}

function locked(message: string): NodemendError {
  return new NodemendError('locked', message, { hint: 'Wait until that work is over, and run again.' })
}
