import { messageOf } from '#lib/errors.ts'
import { FLEETING, type Emit, type Report, type RunEvent } from '../../model/events.ts'
import { outputFile } from '../output-file.ts'
import { shortTime } from '../text.ts'
import { renderPage } from './render.ts'
import { errorsIn, runView } from './run.ts'

/**
 * `--report`: a command's last run, or why it had none, as a file that needs nothing else. A page that cannot be written
 * costs only a warning, since the exit status tells of the hosts.
 */
export function htmlReport(path: string, emit: Emit): Report {
  const write = outputFile('--report', path, 0o600)
  let events: RunEvent[] = []
  let hasUnwrittenError = false
  const save = () => {
    hasUnwrittenError = false
    try {
      write(pageOf(events))
    } catch (error) {
      emit({ type: 'warning', message: `The report ${path} was not written: ${messageOf(error)}` })
    }
  }
  return {
    emit(event) {
      if (event.type === 'run') events = []
      if (!FLEETING.includes(event.type)) events.push(event)
      if (event.type === 'error') hasUnwrittenError = true
      if (event.type === 'summary') save()
    },
    close() {
      if (hasUnwrittenError) save()
    },
  }
}

function pageOf(events: RunEvent[]): string {
  if (events[0]?.type === 'run') return renderPage('run', runView(events))
  const message = `The command failed at ${shortTime(new Date().toISOString())}, before it had done anything.`
  return renderPage('error', { title: 'Not started', message, errors: errorsIn(events) })
}
