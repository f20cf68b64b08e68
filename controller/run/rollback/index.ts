import { NodemendError, toErrorData, type ErrorData } from '../../../protocol/errors.ts'
import type { Inventory } from '../../inventory/index.ts'
import { BatchLog } from '../batch-log.ts'
import { Checkpoint } from '../checkpoint.ts'
import { askToGoOn } from '../consent.ts'
import { connectionLimit } from '../fleet.ts'
import { OpenRun, type RunRecord } from '../history.ts'
import { leftBehind } from '../holdings.ts'
import { rememberSecretsOf } from '../masking.ts'
import { newRun, previewOf } from '../new-run.ts'
import type { Operator, RunSettings } from '../options.ts'
import { Proceedings } from '../proceedings.ts'
import { noticesAsEvents } from '../replies.ts'
import { emptyRecap, hostState, type Run } from '../state.ts'
import { readPastRun } from './batches.ts'
import { behindGuards, leftOutBy } from './guards.ts'
import { together } from './moves.ts'
import { stagesOf, type Move, type Stage } from './stages.ts'
import { requireHosts, survey } from './survey.ts'

interface Given {
  inventory: Inventory
  settings: RunSettings
  operator: Operator
}

/** Checks every host for conflicts, asks, then undoes the run batch by batch, from the last to the first. */
export async function rollbackRun(record: RunRecord, given: Given): Promise<number> {
  const { settings, operator } = given
  rememberSecretsOf(settings)
  const [checkpoint, past] = [new Checkpoint(record.id), readPastRun(record.id)]
  validate(record, checkpoint, given)
  requireHosts(record, checkpoint, past)
  if (!settings.check && !operator.yes && !operator.ask) await askToGoOn('Roll back?', operator)

  const target = new OpenRun(record)
  const hosts = [...new Set([...checkpoint.touched.values()].map(({ host }) => host))]
  const stored = OpenRun.create({
    command: 'rollback',
    playbook: record.playbook,
    settings,
    hosts,
    rollbackOf: record.id,
  })
  const proceedings = new Proceedings(stored, settings, operator)
  const run = runOn(checkpoint, proceedings, given)
  const progress = new BatchLog(record.id)
  let error: ErrorData | undefined
  try {
    const subjects = await survey(record.id, checkpoint, past, run)
    const stages = subjects ? stagesOf(subjects, past) : []
    if (stages.some(({ batch }) => batch === past.batches[0]))
      run.emit({
        type: 'warning',
        message: `run ${record.id} has no record of its batches, drains and waits, so it is undone one host at a time, and no node is drained`,
      })
    if (stages.length > 0 && !settings.check) {
      const { preview, steps } = previewOf(run, 'rollback')
      for (const { name, set } of run.hosts.values()) hostState(preview, name).set = { ...set }
      for (const stage of stages) await previewStage(stage, preview, record.id)
      run.emit({ type: 'plan', steps })
      await askToGoOn('Roll back?', operator)
      target.update({ rolledBackBy: stored.record.id })
    }
    for (const stage of stages) {
      const begin = () => settings.check || progress.write({ undoing: stage.batch.id }, { sync: true })
      if (!(await undoStage(stage, run, record.id, begin))) break
      if (!settings.check) progress.write({ undone: stage.batch.id })
    }
    if (operator.interrupt.aborted) throw interrupted()
  } catch (thrown) {
    error = toErrorData(thrown)
    run.emit({ type: 'error', error })
  }
  const finished = await proceedings.finishHosts([...run.used].filter(([, host]) => !hostState(run, host).unreachable))
  for (const open of [progress, run.checkpoint, target]) open.close()
  const recaps = Object.fromEntries([...run.hosts.values()].map(({ name, recap }) => [name, recap ?? emptyRecap()]))
  return proceedings.close({ hosts: recaps, unverified: run.unverified, left: leftBehind(run, finished), error })
}

function validate({ id, rollbackOf }: RunRecord, { touched }: Checkpoint, { inventory, settings }: Given): void {
  connectionLimit(settings)
  leftOutBy(settings)
  if (rollbackOf)
    throw new NodemendError('usage', `Run ${id} is itself a rollback`, { hint: 'Run the playbook again.' })
  const stranger = [...touched.values()].find(({ host }) => !inventory.hasHost(host))
  if (!stranger) return
  throw new NodemendError('no-hosts', `Run ${id} worked on ${stranger.host}, which is not in the inventory`, {
    hint: 'Name one that has it with -i.',
  })
}

/** A run without plays, in which the guards reach each host as the first run did. */
function runOn(first: Checkpoint, { stored, emit, fleet, noteChange: onChange }: Proceedings, given: Given): Run {
  const { id, playbook } = stored.record
  const touched = [...first.touched.values()]
  const checkpoint = new Checkpoint(given.settings.check ? undefined : id)
  const elevated = new Set(touched.filter(({ asRoot }) => asRoot).map(({ host }) => host))
  const preview = given.settings.check ? 'rollback' : undefined
  const run = newRun({
    ...given,
    id,
    playbook: { ...playbook, plays: [] },
    emit,
    fleet,
    checkpoint,
    elevated,
    onChange,
    preview,
  })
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
    if (run.operator.interrupt.aborted) throw interrupted()
    const moves = round.map((move) => ({ host: move.subject.host, move }))
    if (!(await together(round[0]!.name, moves, run, ({ move }) => makeMove(move, run, target)))) return false
  }
  return true
}

async function makeMove(move: Move, run: Run, target: string) {
  if (run.preview) return move.changes
  const { link, host } = move.subject
  await run.lock.confirm()
  run.onChange()
  const request = { run: link.header, target, diff: run.settings.diff }
  const options = noticesAsEvents(run.emit, host)
  return 'keys' in move
    ? link.request('undo-step', { ...request, keys: move.keys }, options)
    : link.request('undo-settle', { ...request, ...move.settling }, options)
}

function interrupted(): NodemendError {
  return new NodemendError('interrupted', 'the rollback was interrupted', { hint: 'Run it again to finish.' })
}
