import { fromErrorData } from '../../protocol/errors.ts'
import type { Include, Task } from '../playbook/model.ts'
import { weigh } from './doubts.ts'
import { asUnchanged } from './drift-course.ts'
import { inParallel } from './fleet.ts'
import { runOnHost, type Assignment } from './host-task.ts'
import { flagOf, leniently, nameOf, numberOf } from './keywords.ts'
import { isPreview } from './not-run.ts'
import { notifyHandlers, notifyPerhaps } from './notifications.ts'
import { count, isStopping, isWell, nextOrder, type Batch, type Frame, type HostState } from './state.ts'
import { isHarmless } from './step.ts'
import { asRegistered } from './unknown-values.ts'
import { playScope, taskScope } from './variables.ts'
import { failure, outcomeOf, type Verdict } from './verdict.ts'

/** These run once for a batch, as if they said `run_once`. */
const ONCE = ['add_host', 'pause', 'confirm']

/** Runs a task on every host before the next task starts on any. */
export async function runTask(task: Task, hosts: HostState[], frame: Frame): Promise<void> {
  const { run } = frame.batch
  const scope = () => taskScope(frame, hosts[0]!.name, task)
  const { runOnce, throttle } = task.keywords
  const once =
    ONCE.includes(task.spec.name) || (runOnce !== undefined && leniently(() => flagOf(runOnce, scope(), 'run_once')))
  const [workers, audience] = once ? [hosts.slice(0, 1), hosts.slice(1)] : [hosts, []]
  const name = announce(task, workers, frame)
  const assignment = { frame, task, name, order: nextOrder(run), audience }
  const limit = (throttle !== undefined && leniently(() => numberOf(throttle, scope(), 'throttle'))) || Infinity
  await inParallel(workers, Math.min(limit, run.settings.forks), async (host) => {
    if (isStopping(run)) return
    const started = Date.now()
    conclude(await runOnHost(assignment, host), assignment, host, started)
    run.fleet.letGo(host)
  })
  haltIfNeeded(task, hosts, frame)
}

export function announce(node: Task | Include, hosts: HostState[], frame: Frame): string {
  const name = nameOf(node, () => taskScope(frame, hosts[0]!.name, node))
  frame.batch.run.emit({
    type: 'task',
    name,
    place: node.place,
    handler: frame.inHandler,
    hosts: hosts.map((host) => host.name),
  })
  return name
}

/** Counts a verdict, registers it, notifies, and decides whether the host goes on. */
export function conclude(given: Verdict, assignment: Assignment, host: HostState, started: number): void {
  const { frame, task, audience } = assignment
  const { batch } = frame
  const everyone = [host, ...audience]
  // An include and `meta` come here unweighed.
  let verdict = given.error ? weigh(given, { frame, task, hosts: everyone, scope: undefined }) : given
  let ignored = false
  try {
    if (verdict.status === 'failed' || verdict.status === 'unreachable') ignored = isIgnored(verdict, assignment, host)
    else notifyHandlers(batch, host, verdict.notify, verdict.status === 'changed')
    if (verdict.unknown && isPreview(batch.run) && !isHarmless(task))
      notifyPerhaps(batch, host, verdict.notify, assignment.name)
  } catch (error) {
    verdict = { ...failure(error, task), changes: given.changes }
  }
  const { status, result, error } = verdict
  if (error && ['in-doubt', 'interrupted', 'needs-yes'].includes(error.code)) {
    batch.run.fatal ??= fromErrorData(error)
    ignored = false
  }
  if (task.register) {
    const registered = asRegistered(batch.run.isDriftCheck ? asUnchanged(result) : result)
    for (const { set } of everyone) set[task.register] = registered
  }
  host.afterFailure?.push(...verdict.steps)
  if (status !== 'skipped') for (const member of everyone) markRolesDone(frame, member)

  if (status === 'skipped') count(host, 'skipped')
  else if (status === 'ok' || status === 'changed' || ignored)
    count(host, 'ok', Boolean(result.changed) && 'changed', ignored && 'ignored')
  else if (status === 'unreachable') {
    count(host, 'unreachable')
    host.unreachable = true
    // The others were to get this task's result.
    for (const member of audience) member.failed = true
  } else {
    count(host, frame.rescuable && !batch.run.fatal ? 'rescued' : 'failed')
    host.afterFailure ??= [...verdict.failedSteps]
    const failedTask = { name: assignment.name, action: task.spec.name }
    for (const member of everyone) {
      member.failed = true
      if (frame.rescuable) Object.assign(member.set, { ansible_failed_task: failedTask, ansible_failed_result: result })
    }
  }
  batch.run.emit({ type: 'result', ...outcomeOf(verdict, assignment, host, started), ignored: ignored || undefined })
}

/** any_errors_fatal and max_fail_percentage. A host that is lost counts like one that failed. */
export function haltIfNeeded(node: Task | Include, hosts: HostState[], frame: Frame): void {
  const { batch } = frame
  const fallen = hosts.filter((host) => !isWell(host))
  if (fallen.length === 0 || batch.run.keepsGoing) return
  const fatal = leniently(() =>
    flagOf(node.keywords.anyErrorsFatal, taskScope(frame, fallen[0]!.name, node), 'any_errors_fatal'),
  )
  const final = !frame.rescuable || fallen.some(({ unreachable }) => unreachable)
  if (!fatal && !(final && tooManyFailed(batch))) return
  for (const host of final ? batch.hosts : hosts) host.failed ||= !host.unreachable
  batch.halted ||= final
}

function tooManyFailed({ run, play, hosts }: Batch): boolean {
  if (play.maxFailPercentage === undefined) return false
  const limit = numberOf(play.maxFailPercentage, playScope(run, play), 'max_fail_percentage') ?? 100
  return (hosts.filter((host) => !isWell(host)).length / hosts.length) * 100 > limit
}

function isIgnored({ status }: Verdict, { frame, task }: Assignment, host: HostState): boolean {
  const [value, keyword] =
    status === 'failed'
      ? [task.keywords.ignoreErrors, 'ignore_errors']
      : [task.keywords.ignoreUnreachable, 'ignore_unreachable']
  return value !== undefined && (flagOf(value, taskScope(frame, host.name, task), keyword) ?? false)
}

function markRolesDone({ batch, roles }: Frame, host: HostState): void {
  if (roles.length > 0) batch.rolesDone.set(host, new Set([...(batch.rolesDone.get(host) ?? []), ...roles]))
}
