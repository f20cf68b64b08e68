import type { ChangeReport } from '../../protocol/change.ts'
import { isDict } from '../../protocol/data.ts'
import type { TaskResult } from '../../protocol/messages.ts'
import type { Task } from '../playbook/model.ts'
import type { HostState } from './state.ts'
import { nothing, type Verdict } from './verdict.ts'

// A drift check asks how a host differs, not what it would take to mend it. So one edit is one drift.

const RESTARTS: ChangeReport['kind'][] = ['restart-pod', 'restart-etcd', 'recreate-pod']

const drifted = new WeakSet<HostState>()

/** A drain says nothing of a node, and what would refuse it is no failure of the check. */
export function passedOver({ spec }: Task): Verdict | undefined {
  return spec.name === 'drain' ? noDrift({ pods: [] }) : undefined
}

/** A restart is a drift only if something calls for it, and no earlier drift of the host explains it. */
export function withoutRestart(verdict: Verdict, task: Task, host: HostState): Verdict {
  const changes = verdict.changes.filter(({ temporary }) => !temporary)
  if (verdict.status !== 'changed' || changes.length === 0) return verdict
  const isReboot = task.spec.name === 'reboot'
  const isOrdered = isReboot || changes.every(isUnitRestart) || task.args.restart === true
  const onlyRestarts = isOrdered || changes.every(({ kind }) => RESTARTS.includes(kind))
  if (onlyRestarts && (drifted.has(host) || (isOrdered && task.keywords.when.length === 0)))
    return { ...noDrift(verdict.result), hidden: verdict.hidden }
  drifted.add(host)
  return verdict
}

/** Tasks that wait for `is changed` follow from a drift that is already listed, as handlers do. */
export function asUnchanged(result: TaskResult): TaskResult {
  const { results } = result
  const items = Array.isArray(results) && results.every(isDict) && { results: results.map(asUnchanged) }
  return { ...result, changed: false, ...items }
}

function isUnitRestart({ kind, summary }: ChangeReport): boolean {
  return kind === 'unit' && /^(?:restart|reload|systemctl) /.test(summary)
}

function noDrift(result: TaskResult): Verdict {
  const message = 'it is a step of a rollout, and no drift'
  return { ...nothing(), status: 'skipped', result: { ...result, changed: false, skipped: true }, message }
}
