import type { Outcome, Report } from '../model/events.ts'
import { errorLines } from './error.ts'
import { statusOf } from './model/status.ts'
import { leftoverLines } from './recap.ts'
import type { Screen } from './screen.ts'
import { bold, styled, type Line } from './text.ts'

/** `exec -o`: stdout has a line for each host and nothing else, for grep and sort. */
export function oneLineReport(screen: Screen): Report {
  let check = false
  return {
    emit(event) {
      if (event.type === 'run') check = event.check
      else if (event.type === 'result') screen.print([lineOf(event, check)])
      else if (event.type === 'error') screen.printToStderr(errorLines(event.error, event.host))
      else if (event.type === 'summary') screen.printToStderr(leftoverLines(event.left))
      else if (event.type === 'warning')
        screen.printToStderr([[styled('yellow', 'warning '), event.host ? `${event.host}: ` : '', event.message]])
    },
  }
}

/** Line breaks are printed as escapes, like every control character. */
function lineOf(outcome: Outcome, check: boolean): Line {
  const { host, result, error, message, unknown, changes } = outcome
  const { rc, stdout, stderr, changed: _changed, failed: _failed, ...values } = result
  const output = (name: string, text: unknown) => (text ? [`(${name}) ${String(text).trimEnd()}`] : [])
  const summaries = changes.map(({ summary }) => summary).join('; ')
  const fields =
    typeof rc === 'number' && !unknown
      ? [`rc=${rc}`, ...output('stdout', stdout), ...output('stderr', stderr)]
      : [error?.message ?? unknown ?? message ?? (summaries || JSON.stringify(values))]
  return [bold(host), ' | ', statusOf(outcome, check), ...fields.map((field) => ` | ${field}`)]
}
