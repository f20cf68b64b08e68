import type { Change } from '../../../../protocol/change.ts'
import { NodemendError } from '../../../../protocol/errors.ts'
import { flagsOf } from '../../../cluster/static-pods.ts'
import type { KubeObject, Workload } from '../../../formats/kube-objects.ts'
import type { Host } from '../../../host/host.ts'
import type { Planner } from '../../module.ts'
import { asBookkeeping } from '../../../cluster/notes.ts'

interface Lease extends KubeObject {
  spec?: { holderIdentity?: string; leaseDurationSeconds?: number; renewTime?: string }
}

/** `TTL` is in nanoseconds, and 0 means for ever. */
interface KuredLock {
  nodeID: string
  created: string
  TTL?: number
}

const NAME = 'nodemend-disruption'
const LEASE = `/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/${NAME}`

/** Takes or renews it. Each write names the value that it replaces, so of two rivals only one succeeds. */
export const holdLock: Planner<{ holder: string; seconds: number }> = async ({ holder, seconds }, host) => {
  const [lease, kured] = await Promise.all([host.api().get<Lease>(LEASE), findKured(host)])
  const { holderIdentity, renewTime = '', leaseDurationSeconds = 0 } = lease?.spec ?? {}
  if (holderIdentity && holderIdentity !== holder && Date.parse(renewTime) + leaseDurationSeconds * 1000 > Date.now()) {
    throw locked(`${holderIdentity} holds the cluster's lock, the Lease kube-system/${NAME}`)
  }
  const rival = kured?.locks.find(
    ({ nodeID, created, TTL }) => nodeID !== holder && (!TTL || Date.parse(created) + TTL / 1e6 > Date.now()),
  )
  if (rival) throw locked(`kured's lock is held by ${rival.nodeID}`)

  const now = new Date().toISOString()
  // A Lease's times have six decimals.
  const spec = { holderIdentity: holder, leaseDurationSeconds: seconds, renewTime: now.replace('Z', '000Z') }
  const object = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name: NAME }, spec }
  const changes: Change[] = [
    lease
      ? { kind: 'api-patch', path: LEASE, edits: [{ at: ['spec'], from: lease.spec, to: spec }] }
      : { kind: 'api-create', path: LEASE, object },
  ]
  if (kured) changes.push(kured.set({ nodeID: holder, created: now, TTL: seconds * 1e9 }))
  return { changes: asBookkeeping(changes) }
}

export const releaseLock: Planner<{ holder: string }> = async ({ holder }, host) => {
  const [lease, kured] = await Promise.all([host.api().get<Lease>(LEASE), findKured(host)])
  const changes: Change[] = kured?.locks.some(({ nodeID }) => nodeID === holder) ? [kured.set(undefined)] : []
  if (lease?.spec?.holderIdentity === holder) {
    changes.push({ kind: 'api-patch', path: LEASE, edits: [{ at: ['spec'], from: lease.spec, to: {} }] })
  }
  return { changes: asBookkeeping(changes) }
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
