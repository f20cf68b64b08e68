import type { ChangeReport } from '../../protocol/change.ts'
import { NodemendError, toErrorData, type ErrorData } from '../../protocol/errors.ts'
import type { UndoPlan, UndoRequest } from '../../protocol/messages.ts'
import type { Outcome, Recap } from '../events.ts'
import type { Inventory } from '../inventory/index.ts'
import { Checkpoint } from './checkpoint.ts'
import { askToGoOn } from './consent.ts'
import { connectionLimit, inParallel } from './fleet.ts'
import { OpenRun, type RunRecord } from './history.ts'
import type { Link } from './link.ts'
import type { Operator, RunSettings } from './options.ts'
import { isLostHost } from './perform.ts'
import { Proceedings, rememberSecretsOf } from './proceedings.ts'
import { checkedReports, checkedUndoPlan, noticesAsEvents } from './replies.ts'
import { linkToJournal } from './route.ts'
import { emptyRecap } from './state.ts'

const RESTARTS = 'Restart what the run restarted, and wait for it'

interface Subject {
  host: string
  link: Link
  request: UndoRequest
  plan?: UndoPlan
  recap: Recap
}

/** One undone task, or with no `keys` the restarts and waits that follow. */
interface Move {
  subject: Subject
  name: string
  /** Its steps on the host: items, attempts. */
  keys?: string[]
  /** All the host's steps are undone by now. */
  last?: boolean
  changes: ChangeReport[]
}

/** Checks every host for conflicts, asks, then undoes the run's tasks from the last to the first. */
export async function rollbackRun(
  record: RunRecord,
  given: { inventory: Inventory; settings: RunSettings; operator: Operator },
): Promise<number> {
  const { inventory, settings, operator } = given
  rememberSecretsOf(settings)
  connectionLimit(settings)
  if (record.rollbackOf) {
    throw new NodemendError('usage', `Run ${record.id} is itself a rollback`, { hint: 'Run the playbook again.' })
  }
  const checkpoint = new Checkpoint(record.id)
  const touched = [...checkpoint.touched.values()]
  const stranger = touched.find(({ host }) => !inventory.hasHost(host))
  if (stranger) {
    throw new NodemendError('no-hosts', `Run ${record.id} worked on ${stranger.host}, which is not in the inventory`, {
      hint: 'Name one that has it with -i.',
    })
  }
  if (!settings.check && !operator.yes && !operator.ask) await askToGoOn('Roll back?', operator)

  const target = new OpenRun(record)
  const hosts = [...new Set(touched.map(({ host }) => host))]
  const stored = OpenRun.create({
    command: 'rollback',
    playbook: record.playbook,
    settings,
    hosts,
    rollbackOf: record.id,
  })
  const proceedings = new Proceedings(stored, settings, operator)
  const recaps = Object.fromEntries(hosts.map((host) => [host, emptyRecap()]))
  const subjects: Subject[] = []
  let error: ErrorData | undefined
  try {
    for (const entry of touched) {
      const link = linkToJournal({ inventory, settings, fleet: proceedings.fleet }, entry)
      const request = { run: link.header, target: record.id, unchanged: checkpoint.unchanged, diff: settings.diff }
      subjects.push({ host: entry.host, link, request, recap: recaps[entry.host]! })
    }
    const changedHosts = new Set(
      checkpoint.recorded.filter(({ reply }) => reply.result?.changed && reply.changes?.length).map(({ on }) => on),
    )
    const context = { proceedings, settings, operator }
    if (await survey(subjects, changedHosts, context))
      await undo(movesOf(subjects), () => target.update({ rolledBackBy: stored.record.id }), context)
  } catch (thrown) {
    error = toErrorData(thrown)
    proceedings.emit({ type: 'error', error })
  }
  const reached = subjects.filter(({ plan, recap }) => plan && !recap.unreachable && !settings.check)
  await proceedings.finishHosts(reached.map(({ link, host }) => [link, host]))
  target.close()
  return proceedings.close({ hosts: recaps, unverified: [], error })
}

interface Context {
  proceedings: Proceedings
  settings: RunSettings
  operator: Operator
}

/** Whether every host can be rolled back. */
async function survey(subjects: Subject[], changedHosts: Set<string | undefined>, context: Context): Promise<boolean> {
  const name = 'Check that nothing has changed since'
  context.proceedings.emit({ type: 'task', name, hosts: subjects.map(({ host }) => host) })
  return together(
    subjects.map((subject) => ({ subject, name, changes: [] })),
    context,
    async ({ subject }) => {
      const { host, link, request } = subject
      const plan = (subject.plan = checkedUndoPlan(
        await link.request('undo-plan', { ...request, lock: !context.settings.check }),
      ))
      if (!plan.found && changedHosts.has(host)) {
        throw new NodemendError('irreversible', 'the host no longer has the journal of that run', {
          hint: 'Retention or `agent uninstall` has removed it.',
        })
      }
      const [first, ...others] = plan.refusals
      if (first) throw new NodemendError(first.code, [first, ...others].map(({ message }) => message).join('\n'), first)
      return []
    },
  )
}

/** Rounds of moves that may run at once. A control plane is alone in its round, and settles before another is touched. */
function movesOf(subjects: Subject[]): Move[][] {
  const byOrder = new Map<number, Move[]>()
  for (const task of subjects.flatMap(tasksOf))
    if (!byOrder.get(task.order)?.push(task)) byOrder.set(task.order, [task])
  const rounds: Move[][] = []
  const settle = (subject: Subject, last: boolean): Move => ({
    subject,
    name: RESTARTS,
    last,
    changes: last ? subject.plan!.replays : [],
  })
  let unsettled: Subject | undefined
  for (const [, now] of [...byOrder].sort(([a], [b]) => b - a)) {
    const others = now.filter(({ subject }) => !subject.plan!.controlPlane)
    if (others.length > 0) rounds.push(others)
    for (const step of now.filter(({ subject }) => subject.plan!.controlPlane)) {
      if (unsettled && unsettled !== step.subject) rounds.push([settle(unsettled, false)])
      rounds.push([step])
      unsettled = step.subject
    }
  }
  if (unsettled) rounds.push([settle(unsettled, false)])
  const affected = subjects.filter(({ plan }) => plan!.steps.length + plan!.replays.length > 0)
  for (const subject of affected.filter(({ plan }) => plan!.controlPlane && plan!.replays.length > 0))
    rounds.push([settle(subject, true)])
  const workers = affected.filter(({ plan }) => !plan!.controlPlane).map((subject) => settle(subject, true))
  return workers.length > 0 ? [...rounds, workers] : rounds
}

function tasksOf(subject: Subject): (Move & { order: number })[] {
  const { steps } = subject.plan!
  return [...new Set(steps.map(({ order }) => order))].map((order) => {
    const own = steps.filter((step) => step.order === order)
    return {
      subject,
      order,
      name: own[0]!.name,
      keys: own.map(({ key }) => key),
      changes: own.flatMap(({ changes }) => changes),
    }
  })
}

async function undo(rounds: Move[][], onStart: () => void, context: Context): Promise<void> {
  const { proceedings, settings, operator } = context
  if (rounds.length > 0 && !settings.check) {
    const steps = rounds.flat().filter(({ changes }) => changes.length > 0)
    proceedings.emit({ type: 'plan', steps: steps.map((move) => outcomeOf(move, move.changes)) })
    await askToGoOn('Roll back?', operator)
    onStart()
  }
  for (const round of rounds) {
    if (operator.interrupt.aborted)
      throw new NodemendError('interrupted', 'the rollback was interrupted', { hint: 'Run it again to finish.' })
    proceedings.emit({
      type: 'task',
      name: nameOf(round[0]!),
      hosts: round.map(({ subject }) => subject.host),
    })
    const done = await together(round, context, async ({ subject, keys, last = false, changes }) => {
      if (settings.check) return changes
      const { link, request, host } = subject
      const options = noticesAsEvents(proceedings.emit, host)
      proceedings.noteChange()
      return keys
        ? link.request('undo-step', { ...request, keys }, options)
        : link.request('undo-settle', { ...request, replay: last }, options)
    })
    if (!done) return
  }
}

/** Whether all succeeded. */
async function together(
  moves: Move[],
  { proceedings, settings }: Context,
  work: (move: Move) => Promise<ChangeReport[]>,
): Promise<boolean> {
  let succeeded = true
  await inParallel(moves, settings.forks, async (move) => {
    const started = Date.now()
    const outcome = await work(move)
      .then(checkedReports)
      .then(
        (changes) => outcomeOf(move, changes),
        (error: unknown) => outcomeOf(move, [], toErrorData(error)),
      )
    move.subject.recap[outcome.status]++
    if (outcome.status === 'changed') move.subject.recap.ok++
    if (outcome.error) succeeded = false
    proceedings.emit({ type: 'result', ...outcome, milliseconds: Date.now() - started })
  })
  return succeeded
}

function outcomeOf(move: Move, changes: ChangeReport[], error?: ErrorData): Outcome {
  const changed = changes.length > 0
  const status = error ? (isLostHost(error) ? 'unreachable' : 'failed') : changed ? 'changed' : 'ok'
  const reports = changes.map((change) => ({ ...change, irreversible: undefined }))
  return {
    host: move.subject.host,
    task: nameOf(move),
    module: 'rollback',
    status,
    changes: reports,
    result: { changed },
    error,
    milliseconds: 0,
  }
}

function nameOf({ keys, name }: Move): string {
  return keys ? `Undo: ${name}` : name
}
