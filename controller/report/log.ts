import { closeSync, fchmodSync, fstatSync, openSync, writeSync } from 'node:fs'
import { pino, type DestinationStream, type Level } from 'pino'
import { messageOf, NodemendError } from '#lib/errors.ts'
import type { Emit, Report, RunEvent } from '../model/events.ts'
import { isFailure } from './model/status.ts'
import type { Screen } from './screen.ts'
import { dim } from './text.ts'

/** With one -v the log keeps to what the report on stdout does not show. */
const BRIEF: RunEvent['type'][] = ['run', 'debug', 'retry', 'summary']

export function stderrLog(screen: Screen, verbosity: number): Report {
  const log = logTo({ write: (line) => screen.printToStderr([[dim(line.trimEnd())]]) })
  return { emit: (event) => (verbosity > 1 || BRIEF.includes(event.type)) && log(event) }
}

/** Appends every event. A log that fills its disk is given up, with a warning, and the run goes on. */
export function fileLog(path: string, warn: (message: string) => void): Report {
  const file = openPrivately(path)
  let isBroken = false
  const write = (line: string) => {
    try {
      if (!isBroken) writeSync(file, line)
    } catch (error) {
      isBroken = true
      warn(`The log ${path} ends here: ${messageOf(error)}`)
    }
  }
  return { emit: logTo({ write }), close: () => closeSync(file) }
}

function openPrivately(path: string): number {
  try {
    const file = openSync(path, 'a', 0o600)
    if (fstatSync(file).isFile()) fchmodSync(file, 0o600)
    return file
  } catch (error) {
    throw new NodemendError('usage', `Cannot write the log: ${messageOf(error)}`, {
      hint: 'Give --log-file a file of your own, in a folder that exists.',
    })
  }
}

function logTo(destination: DestinationStream): Emit {
  const logger = pino(
    { level: 'debug', base: { pid: process.pid }, timestamp: pino.stdTimeFunctions.isoTime },
    destination,
  )
  return (event) => {
    const isUploading = event.type === 'progress' && event.done !== event.total
    if (!isUploading) logger[levelOf(event)](event)
  }
}

function levelOf(event: RunEvent): Level {
  if (event.type === 'result' || event.type === 'item')
    return !isFailure(event) ? 'info' : event.ignored ? 'warn' : 'error'
  if (event.type === 'error') return 'error'
  if (event.type === 'warning') return 'warn'
  return ['debug', 'progress', 'output'].includes(event.type) ? 'debug' : 'info'
}
