import { badUsage, NodemendError, toErrorData, type ErrorData } from '#lib/errors.ts'
import { limitsOf } from '../agents/pool.ts'
import { noticesAsEvents } from '../agents/replies.ts'
import { leftBehind } from '../run/executor/block-cleanup.ts'
import { askToGoOn } from '../run/executor/consent.ts'
import { emptyRecap, hostState, type Run, type RunInput } from '../run/executor/state.ts'
import { rememberSecretsOf } from '../run/masking.ts'
import { RunSession } from '../run/session.ts'
import { newRun, previewOf } from '../run/strategy/new-run.ts'
import { BatchLog } from '../store/batch-log.ts'
import { Checkpoint } from '../store/checkpoint.ts'
import { OpenRun, type RunRecord } from '../store/history.ts'
import { readPastRun } from './batches.ts'
import { behindGuards, leftOutBy } from './guards.ts'
import { runOnHosts } from './on-hosts.ts'
import { fetchUndoPlans, requireHosts } from './preflight.ts'
import { stagesOf, type Stage, type UndoAction } from './stages.ts'

/** Checks every host for conflicts, asks, then undoes the run batch by batch, from the last to the first. */
export async function rollbackRun(record: RunRecord, given: RunInput): Promise<number> {
  const { id, playbook } = record
  const { settings, io } = given
  rememberSecretsOf(settings)
  const [checkpoint, past] = [new Checkpoint(id), readPastRun(id)]
  validate(record, checkpoint, given)
  requireHosts(record, checkpoint, past)
  if (!settings.check && !io.yes && !io.ask) await askToGoOn('Roll back?', io)

  const target = new OpenRun(record)
  const hosts = [...new Set([...checkpoint.touched.values()].map(({ host }) => host))]
  const stored = OpenRun.create({ command: 'rollback', playbook, settings, hosts, rollbackOf: id })
  const session = new RunSession(stored, settings, io)
  const run = runOn(checkpoint, session, given)
  const progress = new BatchLog(id)
  let error: ErrorData | undefined
  try {
    const hostJournals = await fetchUndoPlans(id, checkpoint, past, run)
    const stages = hostJournals ? stagesOf(hostJournals, past) : []
    if (stages.some(({ batch }) => batch.id === past.batches[0]!.id))
      run.emit({
        type: 'warning',
        message: `run ${id} has no record of its batches, drains and waits, so it is undone one host at a time, and no node is drained`,
      })
    if (stages.length > 0 && !settings.check) {
      const { preview, steps } = previewOf(run, 'rollback')
      for (const { name, set } of run.hosts.values()) hostState(preview, name).set = { ...set }
      for (const stage of stages) await previewStage(stage, preview, id)
      run.emit({ type: 'plan', steps })
      await askToGoOn('Roll back?', io)
      target.update({ rolledBackBy: stored.record.id })
    }
    for (const stage of stages) {
      const begin = () => settings.check || progress.write({ undoing: stage.batch.id }, { sync: true })
      if (!(await undoStage(stage, run, id, begin))) break
      if (!settings.check) progress.write({ undone: stage.batch.id })
    }
    if (io.interrupt.aborted) throw interrupted()
  } catch (thrown) {
    error = toErrorData(thrown)
    run.emit({ type: 'error', error })
  }
  const finished = await session.finishHosts([...run.used].filter(([, host]) => !hostState(run, host).unreachable))
  for (const open of [progress, run.checkpoint, target]) open.close()
  const recaps = Object.fromEntries([...run.hosts.values()].map(({ name, recap }) => [name, recap ?? emptyRecap()]))
  return session.close({ hosts: recaps, unverified: run.unverified, left: leftBehind(run, finished), error })
}

function validate({ id, rollbackOf }: RunRecord, { touched }: Checkpoint, { inventory, settings }: RunInput): void {
  limitsOf(settings)
  leftOutBy(settings)
  if (rollbackOf) throw badUsage(`Run ${id} is itself a rollback`, 'Run the playbook again.')
  const stranger = [...touched.values()].find(({ host }) => !inventory.hasHost(host))
  if (!stranger) return
  throw new NodemendError('no-hosts', `Run ${id} worked on ${stranger.host}, which is not in the inventory`, {
    hint: 'Name one that has it with -i.',
  })
}

/** A run without plays, in which the guards reach each host as the first run did. */
function runOn(first: Checkpoint, { stored, parts }: RunSession, given: RunInput): Run {
  const playbook = { ...stored.record.playbook, plays: [] }
  const touched = [...first.touched.values()]
  const checkpoint = new Checkpoint(given.settings.check ? undefined : parts.id)
  const elevated = new Set(touched.filter(({ asRoot }) => asRoot).map(({ host }) => host))
  const preview = given.settings.check ? 'rollback' : undefined
  const run = newRun({ ...given, ...parts, playbook, checkpoint, elevated, preview })
  for (const each of touched) {
    Object.assign(hostState(run, each.host).set, each.vars)
    checkpoint.touch(each)
  }
  return run
}

/** A gate may fail now and pass when its turn has come, so the plan shows that and goes on. */
async function previewStage(stage: Stage, preview: Run, target: string): Promise<void> {
  let isShown = false
  await undoStage(stage, preview, target, () => (isShown = true))
  if (!isShown) await undoRounds(stage, preview, target)
  for (const host of preview.hosts.values()) host.failed = false
}

function undoStage(stage: Stage, run: Run, target: string, begin: () => void): Promise<boolean> {
  const { batch, hosts } = stage
  run.emit({ type: 'play', name: `Undo: ${batch.name}`, hosts: hosts.length > 0 ? hosts : batch.hosts })
  return behindGuards(stage, run, () => {
    begin()
    return undoRounds(stage, run, target)
  })
}

async function undoRounds({ rounds }: Stage, run: Run, target: string): Promise<boolean> {
  for (const round of rounds) {
    if (run.io.interrupt.aborted) throw interrupted()
    const actions = round.map((action) => ({ host: action.journal.host, action }))
    if (!(await runOnHosts(round[0]!.name, actions, run, ({ action }) => applyAction(action, run, target))))
      return false
  }
  return true
}

async function applyAction(action: UndoAction, run: Run, target: string) {
  if (run.preview) return action.changes
  const { client, host } = action.journal
  await run.lock.confirm()
  run.onChange()
  const request = { run: client.header, target, diff: run.settings.diff }
  const options = noticesAsEvents(run.emit, host)
  return 'keys' in action
    ? client.request('undo-step', { ...request, keys: action.keys }, options)
    : client.request('undo-settle', { ...request, ...action.settling }, options)
}

function interrupted(): NodemendError {
  return new NodemendError('interrupted', 'the rollback was interrupted', { hint: 'Run it again to finish.' })
}
