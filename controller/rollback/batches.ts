import { NodemendError } from '#lib/errors.ts'
import type { GuardUse } from '#protocol/spec.ts'
import { traitsOf } from '../playbook/modules.ts'
import { readBatchLog, type BatchStart, type Guard } from '../store/batch-log.ts'
import { runPath } from '../store/history.ts'

export interface PastBatch extends Omit<BatchStart, 'order'> {
  guards: Guard[]
  /** How many hosts worked at once. */
  width: number
}

/** What a run's batch log says. */
export interface PastRun {
  /** In the run's order. The first takes the steps of which no batch is on record, one host at a time. */
  batches: PastBatch[]
  batchOf: (order: number) => PastBatch
  /** The steps that changed something. */
  changed: { host: string; key: string }[]
  /** Batches that an earlier rollback began to undo and did not see through their waits. */
  unverified: Set<string>
  /** Those that it did see through. */
  undone: Set<string>
}

export function readPastRun(runId: string): PastRun {
  const unrecorded: PastBatch = {
    id: 'unrecorded',
    play: -1,
    name: 'one host at a time',
    hosts: [],
    guards: [],
    width: 1,
  }
  const batches = new Map([[unrecorded.id, unrecorded]])
  const starts = [{ order: -Infinity, batch: unrecorded }]
  const enter = ({ order, ...start }: BatchStart, guards: Guard[] = []) => {
    if (!batches.has(start.id)) batches.set(start.id, { ...start, guards, width: Infinity })
    starts.push({ order, batch: batches.get(start.id)! })
  }
  const changed: PastRun['changed'] = []
  const [begun, undone] = [new Set<string>(), new Set<string>()]
  for (const line of readBatchLog(runId)) {
    const current = starts.at(-1)!.batch
    if ('batch' in line) enter(line.batch)
    else if ('throttle' in line) current.width = Math.min(current.width, line.throttle)
    else if ('changed' in line) changed.push(line.changed)
    else if ('undoing' in line) begun.add(line.undoing)
    else if ('undone' in line) {
      begun.delete(line.undone)
      undone.add(line.undone)
    } else {
      const { guard } = line
      if (!traitsOf(guard.module).guard) throw unknownGuard(runId, guard)
      if (beginsAnotherNode(guard, current)) {
        const { id, play, name, hosts, guards } = current
        const gates = guards.filter((each) => each.before && !useOf(each).drainsUntil)
        enter({ id: `${id} ${String(guard.args.node)}`, play, name, hosts, order: guard.order }, gates)
      }
      starts.at(-1)!.batch.guards.push(guard)
    }
  }
  const batchOf = (order: number) => lastStartBy(order, starts).batch
  return { batches: [...batches.values()], batchOf, changed, unverified: begun, undone }
}

function unknownGuard(runId: string, { module }: Guard): NodemendError {
  const message = `this nodemend cannot repeat \`${module}\`, which guarded the run's changes`
  return new NodemendError('newer-format', message, {
    place: { file: runPath(runId, 'batches.jsonl') },
    hint: 'Roll it back with the nodemend that made the run, or a later one.',
  })
}

/** What the guard's module says of it. The log does not hold that, so a guard of an earlier release has it too. */
export function useOf({ module, args }: Guard): GuardUse {
  return traitsOf(module).guard?.(args) ?? {}
}

/** One host may take the nodes in turn, in a loop. Their drains must not come to be made at once. */
function beginsAnotherNode(guard: Guard, { guards }: PastBatch): boolean {
  const { module, host, args, order } = guard
  const isEarlier = (other: Guard) => other.module === module && other.host === host && other.order < order
  return (
    useOf(guard).drainsUntil !== undefined && guards.some((other) => isEarlier(other) && other.args.node !== args.node)
  )
}

function lastStartBy<Start extends { order: number }>(order: number, starts: Start[]): Start {
  let [low, high] = [0, starts.length - 1]
  while (low < high) {
    const middle = Math.ceil((low + high) / 2)
    if (starts[middle]!.order <= order) low = middle
    else high = middle - 1
  }
  return starts[low]!
}
