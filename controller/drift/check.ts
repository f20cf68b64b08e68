import { setTimeout as sleep } from 'node:timers/promises'
import { NodemendError, toErrorData } from '../../protocol/errors.ts'
import { takeLock } from '../../protocol/pid-lock.ts'
import { OpenRun } from '../run/history.ts'
import type { Operator, RunSettings } from '../run/options.ts'
import { rememberSecretsOf } from '../run/masking.ts'
import { Proceedings } from '../run/proceedings.ts'
import { withBlindSpots } from './coverage.ts'
import { withEditsOnce } from './edits.ts'
import type { Look } from './look.ts'
import type { Survey, Verdict } from './model.ts'
import { previousVerdict, storeVerdict, watchPath, type Warn, type Watch } from './store.ts'
import { judge } from './verdict.ts'

const GRACE_MILLISECONDS = 1500

export interface Inspection {
  watch: Watch
  hosts: string[]
  surveyors: ((look: Look) => Promise<Survey>)[]
  settings: RunSettings & { deadline: number }
  operator: Operator
  /** Takes the verdict to where it is wanted. What goes wrong in that is still part of the run. */
  deliver: (verdict: Verdict, warn: Warn) => Promise<void>
}

/** Refuses to overlap with another check of the same watch: both would tell the same news. */
export async function checkDrift(inspection: Inspection): Promise<Verdict> {
  const { name } = inspection.watch
  const attempt = takeLock(watchPath(name, 'lock'), new Date().toISOString())
  if ('holder' in attempt) {
    const { note: since, processes } = attempt.holder
    throw new NodemendError(
      'locked',
      `The check ${name} has been going on since ${since}, in process ${processes[0]?.pid}`,
      {
        hint: 'Wait for it to end. From cron, keep --deadline below the interval.',
      },
    )
  }
  try {
    return await inspect(inspection)
  } finally {
    attempt.lock.release()
  }
}

/** One check: a stored run that ends in a verdict. An interrupted one leaves the history as it was. */
async function inspect({ watch, hosts, surveyors, settings, operator, deliver }: Inspection): Promise<Verdict> {
  rememberSecretsOf(settings)
  // These come last, where a quiet check prints them too.
  const warnings: string[] = []
  const warn: Warn = (message) => warnings.push(message)
  const previous = previousVerdict(watch.name, warn)
  const playbook = { name: watch.title, path: '', digest: '' }
  const stored = OpenRun.create({ command: 'drift', playbook, settings, hosts })
  const proceedings = new Proceedings(stored, settings, { ...operator, ask: undefined })
  const { look, end } = openLook(proceedings, settings, operator)
  const close = (ending: Partial<Parameters<Proceedings['close']>[0]>) => {
    end()
    for (const message of warnings) proceedings.emit({ type: 'warning', message })
    proceedings.close({ hosts: Object.fromEntries(look.recaps), unverified: [], ...ending })
  }
  try {
    const surveys: Survey[] = []
    for (const surveyor of surveyors) {
      const survey = await surveyor(look)
      if (operator.interrupt.aborted) throw new NodemendError('interrupted', 'the check was interrupted')
      for (const { kind, host } of survey.issues) if (kind === 'unreachable') look.lost.add(host)
      surveys.push(survey)
    }
    const { id: run, started: time } = stored.record
    const milliseconds = Date.now() - Date.parse(time)
    const occasion = { watch: watch.name, title: watch.title, run, time, milliseconds, hosts }
    const verdict = judge(occasion, withEditsOnce(withBlindSpots(surveys, settings)), previous)
    storeVerdict(verdict, warn)
    proceedings.emit({ type: 'drift', ...verdict })
    await deliver(verdict, warn)
    close({})
    return verdict
  } catch (error) {
    close({ error: toErrorData(error) })
    throw error
  }
}

function openLook({ stored, fleet, emit }: Proceedings, settings: Inspection['settings'], operator: Operator) {
  const stop = new AbortController()
  const left = Math.max(0, settings.deadline - Date.now())
  const timer = setTimeout(() => stop.abort(), left)
  operator.interrupt.addEventListener('abort', () => stop.abort())
  let isOver = false
  const emitWhileOpen: Look['emit'] = (event) => void (isOver || emit(event))
  const look: Look = {
    id: stored.record.id,
    settings,
    operator: { ...operator, emit: emitWhileOpen, ask: undefined, interrupt: stop.signal },
    emit: emitWhileOpen,
    fleet,
    lost: new Set(),
    recaps: new Map(),
    overdue: sleep(left + GRACE_MILLISECONDS, undefined, { ref: false }),
  }
  const end = () => {
    isOver = true
    clearTimeout(timer)
  }
  return { look, end }
}
