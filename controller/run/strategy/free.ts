// The strategies in which each host goes through the play by itself.
import pLimit, { type LimitFunction } from 'p-limit'
import { inParallel } from '#lib/parallel.ts'
import type { Task } from '../../playbook/model.ts'
import type { Batch, HostState } from '../executor/state.ts'
import { groupByTask } from './grouped-events.ts'

/** With `free` the forks go from host to host at each task. With `host_pinned` a host keeps its fork to the end. */
export async function runFreely(batch: Batch, isPinned: boolean, walk: (hosts: HostState[]) => Promise<void>) {
  const { run, hosts } = batch
  const { emit, settings } = run
  const forks = pLimit(settings.forks)
  const throttles = new Map<Task, LimitFunction>()
  batch.whenFree = (task, throttle, turn) => {
    if (!throttles.has(task)) throttles.set(task, pLimit(Math.ceil(throttle)))
    return throttles.get(task)!(() => forks(turn))
  }
  // A plan reads best task by task, and no host of a preview waits for anything.
  if (run.preview) return walk(hosts)
  const grouped = groupByTask(emit)
  run.emit = grouped.emit
  try {
    await inParallel(hosts, isPinned ? settings.forks : hosts.length, (host) => walk([host]))
  } finally {
    grouped.close()
    run.emit = emit
  }
}
