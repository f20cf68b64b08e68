import { fstatSync } from 'node:fs'
import { ERRORS, toErrorData } from '../../protocol/errors.ts'
import type { Emit } from '../events.ts'
import { printJson } from '../report/json.ts'
import { planLines } from '../report/plan.ts'
import { queueQuestions } from '../report/questions.ts'
import type { Report } from '../report/report.ts'
import { Screen } from '../report/screen.ts'
import { TerminalReport } from '../report/terminal.ts'
import { styled } from '../report/text.ts'
import type { Operator } from '../run/options.ts'
import { mask } from '../secrets.ts'
import type { OutputFlags } from './flags.ts'

/**
 * Gives `work` the reports, questions and signals that the flags ask for. What it throws is reported as an event.
 * `sift` stands between the events and what is printed; the logs and the page get them all.
 */
export async function withOperator(
  flags: OutputFlags & { yes?: boolean },
  work: (operator: Operator, screen: Screen) => Promise<number>,
  sift = (printer: Report) => printer,
): Promise<number> {
  const { json, yes = false, verbose: verbosity = 0 } = flags
  const screen = new Screen()
  const reports = [sift(json ? { emit: (event) => printJson(event) } : new TerminalReport(screen, verbosity))]
  const emit: Emit = (event) => reports.forEach((report) => report.emit(event))
  const { interrupt, stop } = watchSignals(screen)
  const terminal = { input: process.stdin, output: process.stderr, interrupt, onCtrlC: stop }
  const ask = process.stdin.isTTY && process.stderr.isTTY ? queueQuestions(screen, terminal) : undefined
  // Nobody should be asked to agree to a plan that went to a file.
  if (ask && !yes && (json || (!process.stdout.isTTY && !fstatSync(1).isFIFO()))) {
    reports.push({ emit: (event) => event.type === 'plan' && screen.printToStderr(planLines(event.steps)) })
  }
  try {
    reports.push(...(await openLogs(flags, screen, emit)))
    if (flags.report !== undefined) reports.push((await import('../report/html.ts')).htmlReport(flags.report, emit))
    return await work({ emit, ask, yes, verbosity, interrupt }, screen)
  } catch (thrown) {
    const error = mask(toErrorData(thrown))
    emit({ type: 'error', error })
    return ERRORS[error.code][0]
  } finally {
    for (const report of reports) report.close?.()
  }
}

async function openLogs({ verbose, logFile }: OutputFlags, screen: Screen, emit: Emit): Promise<Report[]> {
  if (!verbose && logFile === undefined) return []
  const { fileLog, stderrLog } = await import('../report/log.ts')
  return [
    ...(verbose ? [stderrLog(screen, verbose)] : []),
    ...(logFile === undefined ? [] : [fileLog(logFile, (message) => emit({ type: 'warning', message }))]),
  ]
}

function watchSignals(screen: Screen): { interrupt: AbortSignal; stop: () => void } {
  const controller = new AbortController()
  const say = (text: string) => screen.printToStderr([[styled('yellow', text)]])
  const stop = () => {
    if (controller.signal.aborted) {
      screen.show()
      say('Left at once. Hosts finish the task in hand; `nodemend resume last` carries on.')
      process.exit(ERRORS.interrupted[0])
    }
    say('Stopping after the task in hand. Press Ctrl-C again to leave at once.')
    controller.abort()
  }
  process.on('SIGINT', stop).on('SIGTERM', stop)
  return { interrupt: controller.signal, stop }
}
