import { isError } from '#lib/errors.ts'
import type { Emit, RunEvent } from '../model/events.ts'
import { traitsOf } from '../playbook/modules.ts'
import { findRun, readEvents, type RunRecord } from '../store/history.ts'

/** If every run holds nothing but commands, it is the latest, whose rollback then says why it cannot be done. */
export function lastToRollBack(emit: Emit): RunRecord {
  const passed: RunRecord[] = []
  try {
    const found = findRun('last', 'rollback', (newer) => holdsOnlyCommands(newer) && passed.push(newer) > 0)
    for (const { id, adHoc, playbook } of passed)
      emit({
        type: 'warning',
        message: `skipping run ${id} (${adHoc ?? playbook.name}), which ran only commands`,
      })
    return found
  } catch (error) {
    if (isError(error, 'unknown-run') && passed[0]) return passed[0]
    throw error
  }
}

/** Whether the run changed nothing but through commands, which no rollback could undo. */
function holdsOnlyCommands({ id, command, status }: RunRecord): boolean {
  const events = readEvents(id)
  const tasks = events.filter((event) => event.type === 'task')
  // The one task of `exec` is named after its module.
  if (command === 'exec' && tasks.length === 1) return isCommand(tasks[0]!.name)
  // Hosts may have made changes that the controller never heard of.
  if (status === 'running' || !events.some(({ type }) => type === 'summary') || events.some(isUnanswered)) return false
  const changing = events
    .filter((event) => event.type === 'result' || event.type === 'item')
    .filter(({ changes, result }) => changes.length > 0 || (result.changed && result.censored))
  return changing.length > 0 && changing.every(({ module }) => isCommand(module))
}

function isUnanswered(event: RunEvent): boolean {
  return event.type === 'result' && event.status === 'unreachable' && !isCommand(event.module)
}

function isCommand(module: string): boolean {
  return traitsOf(module).runs === 'command'
}
