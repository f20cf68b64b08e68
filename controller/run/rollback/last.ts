import { isError } from '../../../protocol/errors.ts'
import type { Emit, RunEvent } from '../../events.ts'
import { findRun, readEvents, type RunRecord } from '../history.ts'

const COMMANDS = ['command', 'shell', 'raw', 'script']

/** If every run holds nothing but commands, it is the latest, whose rollback then says why it cannot be done. */
export function lastToRollBack(emit: Emit): RunRecord {
  const passed: RunRecord[] = []
  try {
    const found = findRun('last', 'rollback', (newer) => holdsOnlyCommands(newer) && passed.push(newer) > 0)
    for (const { id, adHoc, playbook } of passed)
      emit({
        type: 'warning',
        message: `passing over run ${id} (${adHoc ?? playbook.name}), which holds nothing but commands`,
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
  if (command === 'exec' && tasks.length === 1) return COMMANDS.includes(tasks[0]!.name)
  // Hosts may have made changes that the controller never heard of.
  if (status === 'running' || !events.some(({ type }) => type === 'summary') || events.some(isUnanswered)) return false
  const changing = events.filter(
    (event) =>
      (event.type === 'result' || event.type === 'item') &&
      (event.changes.length > 0 || (event.result.changed && event.result.censored)),
  )
  return changing.length > 0 && changing.every((event) => 'module' in event && COMMANDS.includes(event.module))
}

function isUnanswered(event: RunEvent): boolean {
  return event.type === 'result' && event.status === 'unreachable' && !COMMANDS.includes(event.module)
}
