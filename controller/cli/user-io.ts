import { setMaxListeners } from 'node:events'
import { fstatSync } from 'node:fs'
import { ERRORS, ManyErrors, NodemendError, toErrorData } from '#lib/errors.ts'
import { onFileWarning } from '../files/warnings.ts'
import type { Emit, Report } from '../model/events.ts'
import type { UserIO } from '../model/options.ts'
import { printJson } from '../report/json.ts'
import { oneLineReport } from '../report/one-line.ts'
import { planLines } from '../report/plan.ts'
import { queueQuestions } from '../report/questions.ts'
import { Screen } from '../report/screen.ts'
import { TerminalReport } from '../report/terminal.ts'
import { styled } from '../report/text.ts'
import { mask } from '../secrets/index.ts'
import type { OutputFlags } from './flags.ts'

type Flags = OutputFlags & { yes?: boolean; logsToStderr?: boolean }

/**
 * Gives `work` the reports, questions and signals that the flags ask for. What it throws is reported as an event.
 * `sift` stands between the events and what is printed; the logs and the page get them all.
 */
export async function withUserIO(
  flags: Flags,
  work: (io: UserIO, screen: Screen) => Promise<number>,
  sift = (printer: Report) => printer,
): Promise<number> {
  const { json, yes = false, verbose: verbosity = 0 } = flags
  const screen = new Screen()
  const forPeople = () => (flags.oneLine ? oneLineReport(screen) : new TerminalReport(screen, verbosity))
  const reports = [sift(json ? { emit: (event) => printJson(event) } : forPeople())]
  const emit: Emit = (event) => reports.forEach((report) => report.emit(event))
  onFileWarning((message) => emit({ type: 'warning', message: mask(message) }))
  const { interrupt, cut, stop } = watchSignals(screen)
  const terminal = { input: process.stdin, output: process.stderr, interrupt, onCtrlC: stop }
  const ask = process.stdin.isTTY && process.stderr.isTTY ? queueQuestions(screen, terminal) : undefined
  // Nobody should be asked to agree to a plan that went to a file.
  if (ask && !yes && (json || (!process.stdout.isTTY && !fstatSync(1).isFIFO()))) {
    reports.push({ emit: (event) => event.type === 'plan' && screen.printToStderr(planLines(event.steps)) })
  }
  try {
    if (flags.report !== undefined)
      reports.push((await import('../report/html/report-file.ts')).htmlReport(flags.report, emit))
    reports.push(...(await openLogs(flags, screen, emit)))
    return await work({ emit, ask, yes, verbosity, interrupt, cut }, screen)
  } catch (thrown) {
    const errors = (thrown instanceof ManyErrors ? thrown.all : [thrown]).map((each) => mask(toErrorData(each)))
    for (const error of errors) emit({ type: 'error', error })
    return ERRORS[errors[0]!.code][0]
  } finally {
    onFileWarning(undefined)
    // The printer is the first, and must still take a warning of the others.
    for (const report of reports.toReversed()) report.close?.()
  }
}

async function openLogs(flags: Flags, screen: Screen, emit: Emit): Promise<Report[]> {
  const { logFile, logsToStderr = true } = flags
  const verbose = logsToStderr && flags.verbose
  if (!verbose && logFile === undefined) return []
  const { fileLog, stderrLog } = await import('../report/log.ts')
  return [
    ...(verbose ? [stderrLog(screen, verbose)] : []),
    ...(logFile === undefined ? [] : [fileLog(logFile, (message) => emit({ type: 'warning', message }))]),
  ]
}

function watchSignals(screen: Screen): { interrupt: AbortSignal; cut: AbortSignal; stop: () => void } {
  const [first, second] = [new AbortController(), new AbortController()]
  // Every host at work listens.
  setMaxListeners(0, first.signal, second.signal)
  const reason = new NodemendError('interrupted', 'the task was interrupted')
  const say = (text: string) => screen.printToStderr([[styled('yellow', text)]])
  const stop = () => {
    if (!first.signal.aborted) {
      say('Stopping. A running command may finish; press Ctrl-C again to end it.')
      first.abort(reason)
    } else if (!second.signal.aborted) {
      say('Signalling any running command. Press Ctrl-C again to leave at once, without cleaning up.')
      second.abort(reason)
    } else {
      screen.show()
      say('Left at once. A cordon, a lock or a process may be left behind; `nodemend abort last` clears them.')
      process.exit(ERRORS.interrupted[0])
    }
  }
  process.on('SIGINT', stop).on('SIGTERM', stop)
  return { interrupt: first.signal, cut: second.signal, stop }
}
