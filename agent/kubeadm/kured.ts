import type { Change } from '#protocol/change.ts'
import type { Workload } from '../formats/kube-objects.ts'
import { flagsOf } from './static-pods.ts'

/** `TTL` is in nanoseconds, and 0 means for ever. */
interface KuredLock {
  nodeID: string
  created: string
  TTL?: number
}

/** kured keeps its lock in an annotation of its DaemonSet. Where it reboots several at once, every place is taken. */
export function findKured(all: Workload[]) {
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
  return { metadata, locks: from ? kuredLocks(from) : [], set }
}

function kuredLocks(annotation: string): KuredLock[] {
  try {
    const value = JSON.parse(annotation) as KuredLock | { locks: KuredLock[] | null }
    return 'locks' in value ? (value.locks ?? []) : [value]
  } catch {
    return [{ nodeID: annotation, created: '' }]
  }
}
