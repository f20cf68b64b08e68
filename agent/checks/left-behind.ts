// What runs hold on this host and in its cluster. Whether those runs still live is the controller's to judge.
import { join } from 'node:path'
import type { Change, ChangeReport } from '../../protocol/change.ts'
import { NodemendError } from '../../protocol/errors.ts'
import type { ClusterLock, Cordon, Holdings } from '../../protocol/health.ts'
import { LOCK_NAME } from '../../protocol/lock-holder.ts'
import type { RunHeader } from '../../protocol/messages.ts'
import { isRunning, type Holder } from '../../protocol/pid-lock.ts'
import { inFormat } from '../../protocol/stored.ts'
import { CORDON_MARK, KEPT_MARK } from '../../protocol/temporary.ts'
import { fullName, type KubeObject, type Lease, type Node } from '../formats/kube-objects.ts'
import type { Host } from '../host/host.ts'
import type { Visit } from './visit.ts'

interface JournalRecord {
  intent?: { id: string; change: Change; report: ChangeReport }
  of?: string
  undone?: boolean
}

/** Of the lock, pending.json and the journal. */
const FORMAT = 1

export function holdings({ host }: Visit): Holdings {
  const [pending] = recordsIn<{ runs?: string[] }>(host, 'pending.json')
  return {
    lock: hostLock(host),
    temporary: (pending?.runs ?? []).map((run) => ({ run, changes: temporaryChanges(host, run) })),
  }
}

function hostLock(host: Host): Holdings['lock'] {
  const last = Math.max(0, ...host.files.list(join(host.stateDir, 'lock')).map(Number).filter(Number.isInteger))
  // Released, or lost with the power.
  if (!host.files.readText(join(host.stateDir, `lock/${last}`))?.endsWith('}')) return undefined
  const [holder] = recordsIn<Holder<RunHeader & { since: string; leaving?: boolean }>>(host, `lock/${last}`)
  const running = holder?.processes.filter(isRunning) ?? []
  if (!holder || running.length === 0) return undefined
  const { id, playbook, operator, since, leaving } = holder.note
  // Only a program's name, since its arguments may hold a secret.
  const processes = running.map((each) => ({
    pid: each.pid,
    isAgent: each === holder.processes[0],
    program: host.files.readText(`/proc/${each.pid}/comm`)?.trim(),
  }))
  return { run: id, playbook, operator, since, leaving: !!leaving, processes }
}

function temporaryChanges(host: Host, run: string): string[] {
  const records = recordsIn<JournalRecord>(host, `runs/${run}/journal.jsonl`)
  const undone = new Set(records.flatMap((record) => (record.undone ? record.of : [])))
  return records.flatMap(({ intent }) =>
    intent?.change.temporary && !undone.has(intent.id)
      ? [intent.report.summary, intent.report.why].filter(Boolean).join(': ')
      : [],
  )
}

/** One a line. A journal's last line may be in the writing. */
function recordsIn<T>({ files, stateDir }: Host, name: string): T[] {
  const path = join(stateDir, name)
  const lines = files.readText(path)?.split('\n') ?? []
  const records = (name.endsWith('.jsonl') ? lines.slice(0, -1) : lines).filter(Boolean).map((line) => {
    try {
      return JSON.parse(line) as T
    } catch {
      throw new NodemendError('task-failed', `${path} is damaged`)
    }
  })
  if (records.length > 0) inFormat(records[0], path, FORMAT)
  return records
}

export function cordonOf({ metadata: { annotations = {} }, spec }: Node): Cordon | undefined {
  const failed = annotations[KEPT_MARK]
  const run = failed ?? annotations[CORDON_MARK]
  return spec?.unschedulable && run ? { run, onPurpose: !!failed } : undefined
}

/** The Lease, and nodemend's own entries in kured's lock. */
export function clusterLocks(leases: Lease[], daemonSets: KubeObject[]): ClusterLock[] {
  const lease = leases.find(({ metadata }) => metadata.name === LOCK_NAME)
  const { holderIdentity: holder, renewTime = '', leaseDurationSeconds = 0 } = lease?.spec ?? {}
  const expires = Date.parse(renewTime) + leaseDurationSeconds * 1000
  const ofKured = daemonSets.flatMap(({ metadata }) => {
    const text = metadata.name.endsWith('kured') ? Object.values(metadata.annotations ?? {}).join() : ''
    const [, nodeID, created, ttl] = /"nodeID":"(nodemend [^"]*)","created":"([^"]*)","TTL":(\d+)/.exec(text) ?? []
    const place = `kured's lock on the DaemonSet ${fullName(metadata)}`
    return nodeID ? { place, holder: nodeID, expires: Date.parse(created!) + Number(ttl) / 1e6 } : []
  })
  return [...(holder ? [{ place: `the Lease kube-system/${LOCK_NAME}`, holder, expires }] : []), ...ofKured]
}
