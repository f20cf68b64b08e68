import { setTimeout as sleep } from 'node:timers/promises'
import { NodemendError, toErrorData } from '#lib/errors.ts'
import { takeLock } from '#lib/pid-lock.ts'
import type { DriftReport, DriftScan } from '../model/drift.ts'
import type { RunSettings, UserIO } from '../model/options.ts'
import { rememberSecretsOf } from '../run/masking.ts'
import { RunSession } from '../run/session.ts'
import { mask } from '../secrets/index.ts'
import { OpenRun } from '../store/history.ts'
import type { DriftContext } from './context.ts'
import { withBlindSpots } from './coverage.ts'
import { withEditsOnce } from './edits.ts'
import { buildReport } from './report.ts'
import { previousVerdict, storeVerdict, watchPath, type DriftProfile, type Warn } from './store.ts'

const GRACE_MILLISECONDS = 1500

export interface DriftCheck {
  watch: DriftProfile
  hosts: string[]
  scanners: ((context: DriftContext) => Promise<DriftScan>)[]
  settings: RunSettings & { deadline: number }
  io: UserIO
  /** Takes the verdict to where it is wanted. What goes wrong in that is still part of the run. */
  deliver: (verdict: DriftReport, warn: Warn) => Promise<void>
}

/** Refuses to overlap with another check of the same profile: both would announce the same changes. */
export async function checkDrift(check: DriftCheck): Promise<DriftReport> {
  const { name } = check.watch
  const attempt = takeLock(watchPath(name, 'lock'), new Date().toISOString())
  if ('holder' in attempt) {
    const { note: since, processes } = attempt.holder
    const message = `The check ${name} has been going on since ${since}, in process ${processes[0]?.pid}`
    throw new NodemendError('locked', message, {
      hint: 'Wait for it to end. From cron, keep --deadline below the interval.',
    })
  }
  try {
    return await runCheck(check)
  } finally {
    attempt.lock.release()
  }
}

/** One check: a stored run that ends in a verdict. An interrupted one leaves the history as it was. */
async function runCheck({ watch, hosts, scanners, settings, io, deliver }: DriftCheck): Promise<DriftReport> {
  rememberSecretsOf(settings)
  // These come last, where a quiet check prints them too.
  const warnings: string[] = []
  const warn: Warn = (message) => warnings.push(message)
  const previous = previousVerdict(watch.name, warn)
  const playbook = { name: watch.title, path: '', digest: '' }
  const stored = OpenRun.create({ command: 'drift', playbook, settings, hosts })
  const session = new RunSession(stored, settings, { ...io, ask: undefined })
  const { context, end } = openContext(session, settings, io)
  const close = (ending: Partial<Parameters<RunSession['close']>[0]>) => {
    end()
    for (const message of warnings) session.emit({ type: 'warning', message })
    session.close({ hosts: Object.fromEntries(context.recaps), unverified: [], ...ending })
  }
  try {
    const scans: DriftScan[] = []
    for (const scanner of scanners) {
      const scan = await scanner(context)
      if (io.interrupt.aborted) throw new NodemendError('interrupted', 'the check was interrupted')
      for (const { kind, host } of scan.issues) if (kind === 'unreachable') context.lost.add(host)
      scans.push(scan)
    }
    const { id: run, started: time } = stored.record
    const milliseconds = Date.now() - Date.parse(time)
    const header = { watch: watch.name, title: watch.title, run, time, milliseconds, hosts }
    const verdict = buildReport(header, withEditsOnce(withBlindSpots(scans, settings)), previous)
    storeVerdict(verdict, warn)
    session.emit({ type: 'drift', ...verdict })
    await deliver(verdict, warn)
    close({})
    return verdict
  } catch (thrown) {
    const error = mask(toErrorData(thrown))
    // The caller prints it, but by then the run is closed.
    stored.log({ type: 'error', error })
    close({ error })
    throw thrown
  }
}

function openContext({ stored, pool, emit }: RunSession, settings: DriftCheck['settings'], io: UserIO) {
  const stop = new AbortController()
  const left = Math.max(0, settings.deadline - Date.now())
  const timer = setTimeout(() => stop.abort(), left)
  io.interrupt.addEventListener('abort', () => stop.abort())
  let isOver = false
  const emitWhileOpen: UserIO['emit'] = (event) => void (isOver || emit(event))
  const context: DriftContext = {
    id: stored.record.id,
    settings,
    io: { ...io, emit: emitWhileOpen, ask: undefined, interrupt: stop.signal },
    pool,
    lost: new Set(),
    unread: new Set(),
    recaps: new Map(),
    overdue: sleep(left + GRACE_MILLISECONDS, undefined, { ref: false }),
  }
  const end = () => {
    isOver = true
    clearTimeout(timer)
  }
  return { context, end }
}
