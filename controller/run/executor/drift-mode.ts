import { isDict } from '#lib/data.ts'
import type { ChangeReport } from '#protocol/change.ts'
import type { TaskResult } from '#protocol/messages.ts'
import type { Task } from '../../playbook/model.ts'
import { nothing, type HostResult } from './host-result.ts'
import type { HostState } from './state.ts'

// A drift check asks how a host differs, not what it would take to repair it. So one edit is one drift.

const RESTARTS: ChangeReport['kind'][] = ['restart-pod', 'restart-etcd', 'recreate-pod']
const UNIT_RESTARTS: ChangeReport['action'][] = ['restart', 'reload', 'daemon-reload', 'daemon-reexec']

const drifted = new WeakSet<HostState>()
const temporaryPaths = new WeakMap<HostState, string[]>()

/** A drain says nothing of a node, and what would refuse it is no failure of the check. */
export function skipInDriftCheck({ spec }: Task): HostResult | undefined {
  return spec.driftResult && noDrift(spec.driftResult)
}

/** A restart is a drift only if something calls for it, and no earlier drift of the host explains it. */
export function withoutRestart(hostResult: HostResult, task: Task, host: HostState): HostResult {
  const changes = hostResult.changes.filter(({ temporary }) => !temporary)
  if (hostResult.status !== 'changed' || changes.length === 0) return hostResult
  if (isScratchWork(hostResult, task, host)) return { ...noDrift(hostResult.result), hidden: hostResult.hidden }
  const isOrdered = task.spec.restarts?.(task.args) || changes.every(isRestartOrRemount)
  const onlyRestarts = isOrdered || changes.every(({ kind }) => RESTARTS.includes(kind))
  if (onlyRestarts && (drifted.has(host) || (isOrdered && task.keywords.when.length === 0)))
    return { ...noDrift(hostResult.result), hidden: hostResult.hidden }
  drifted.add(host)
  return hostResult
}

/** Tasks that wait for `is changed` follow from a drift that is already listed, as handlers do. */
export function asUnchanged(result: TaskResult): TaskResult {
  const { results } = result
  const items = Array.isArray(results) && results.every(isDict) && { results: results.map(asUnchanged) }
  return { ...result, changed: false, ...items }
}

/** A temporary file is new at every run, and so is whatever later tasks do to it. */
function isScratchWork({ result, changes }: HostResult, { spec }: Task, host: HostState): boolean {
  const paths = temporaryPaths.get(host) ?? []
  if (spec.drift === 'nothing' && typeof result.path === 'string') {
    temporaryPaths.set(host, [...paths, result.path])
    return true
  }
  return changes.every(({ summary }) => paths.some((path) => summary.includes(path)))
}

function isRestartOrRemount({ kind, action, summary }: ChangeReport): boolean {
  return kind === 'mount' ? summary.startsWith('remount') : kind === 'unit' && UNIT_RESTARTS.includes(action)
}

function noDrift(result: TaskResult): HostResult {
  const message = 'it is a step of a rollout, and no drift'
  return { ...nothing(), status: 'skipped', result: { ...result, changed: false, skipped: true }, message }
}
