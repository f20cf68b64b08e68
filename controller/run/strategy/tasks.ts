import { fromErrorData } from '#lib/errors.ts'
import { inParallel } from '#lib/parallel.ts'
import { warnOfFile } from '../../files/warnings.ts'
import { invalid } from '../../playbook/fields.ts'
import type { Include, Task } from '../../playbook/model.ts'
import { asUnchanged } from '../executor/drift-mode.ts'
import { failure, outcomeOf, type HostResult } from '../executor/host-result.ts'
import { runOnHost } from '../executor/host-task.ts'
import { flagOf, leniently, renderedNames, numberOf } from '../executor/keywords.ts'
import { isPreview } from '../executor/not-run.ts'
import { notifyHandlers, notifyPerhaps } from '../executor/notifications.ts'
import { playDefaultsOf } from '../executor/play-defaults.ts'
import { count, isActive, isStopping, nextOrder } from '../executor/state.ts'
import type { Batch, BlockContext, HostState, Turn } from '../executor/state.ts'
import { isNeverChanged } from '../executor/step.ts'
import { markIfUnknown } from '../executor/unknown-effects.ts'
import { asRegistered } from '../executor/unknown-values.ts'
import { playScope, taskScope } from '../executor/variables.ts'

/** Runs a task on every host before the next task starts on any. */
export async function runTask(task: Task, hosts: HostState[], block: BlockContext): Promise<void> {
  const { run } = block
  const scope = () => taskScope(block, hosts[0]!.name, task)
  const { runOnce, throttle } = task.keywords
  const once = task.spec.runOnce || (runOnce !== undefined && leniently(() => flagOf(runOnce, scope(), 'run_once')))
  const { whenFree } = block.batch
  if (whenFree && once) objectToRunOnce(task)
  const [workers, otherHosts] = once && !whenFree ? [hosts.slice(0, 1), hosts.slice(1)] : [hosts, []]
  const limit = (throttle !== undefined && leniently(() => numberOf(throttle, scope(), 'throttle'))) || Infinity
  const work = async () => {
    if (isStopping(run) || !hosts.some(isActive)) return
    const name = announce(task, workers, block)
    const order = nextOrder(run)
    await inParallel(workers, Math.min(limit, run.settings.forks), async (host) => {
      if (isStopping(run)) return
      const started = Date.now()
      const turn = { block, task, name, order, host, otherHosts }
      recordResult(await runOnHost(turn), turn, started)
      run.pool.release(host)
    })
    haltIfNeeded(task, hosts, block)
  }
  await (whenFree ? whenFree(task, limit, work) : work())
}

/** As in Ansible, the keyword is passed over, and a module that needs the whole batch is refused. */
function objectToRunOnce({ spec, place }: Task): void {
  const hint = 'Put the task in a play with `strategy: linear`.'
  if (spec.runOnce) throw invalid(`${spec.name} needs the hosts of a play to keep in step`, place, hint)
  warnOfFile({ message: 'With this strategy `run_once` has no effect, and every host runs the task.', place, hint })
}

export function announce(node: Task | Include, hosts: HostState[], block: BlockContext): string {
  const [name] = renderedNames(node, () => taskScope(block, hosts[0]!.name, node))
  block.run.emit({
    type: 'task',
    name,
    place: node.place,
    handler: block.inHandler,
    hosts: hosts.map((host) => host.name),
  })
  return name
}

/** Counts a result, registers it, notifies, and decides whether the host goes on. */
export function recordResult(given: HostResult, turn: Turn, started: number): void {
  const { block, task, host, otherHosts } = turn
  const { batch } = block
  const everyone = [host, ...otherHosts]
  // An include and `meta` have not been through this yet.
  let hostResult = given.error ? markIfUnknown(given, turn) : given
  let ignored = false
  try {
    if (hostResult.status === 'failed' || hostResult.status === 'unreachable') ignored = isIgnored(hostResult, turn)
    else notifyHandlers(batch, host, hostResult.notify, hostResult.status === 'changed')
    if (hostResult.unknown && isPreview(batch.run) && !isNeverChanged(task))
      notifyPerhaps(batch, host, hostResult.notify, turn.name)
  } catch (error) {
    hostResult = { ...failure(error, task), changes: given.changes }
  }
  const { status, result, error } = hostResult
  if (error && ['in-doubt', 'interrupted', 'needs-yes'].includes(error.code)) {
    batch.run.fatal ??= fromErrorData(error)
    ignored = false
  }
  if (task.register) {
    const registered = asRegistered(batch.run.isDriftCheck ? asUnchanged(result) : result)
    for (const { set } of everyone) set[task.register] = registered
  }
  host.afterFailure?.push(...hostResult.steps)
  if (status !== 'skipped') for (const member of everyone) markRolesDone(block, member)

  const rescued = status === 'failed' && !ignored && block.rescuable && !batch.run.fatal
  if (status === 'skipped') count(host, 'skipped')
  else if (status === 'ok' || status === 'changed' || ignored)
    count(host, 'ok', Boolean(result.changed) && 'changed', ignored && 'ignored')
  else if (status === 'unreachable') {
    count(host, 'unreachable')
    host.unreachable = true
    // The others were to get this task's result.
    for (const member of otherHosts) member.failed = true
  } else {
    count(host, rescued ? 'rescued' : 'failed')
    host.afterFailure ??= [...hostResult.failedSteps]
    const failedTask = { name: turn.name, action: task.spec.name }
    for (const member of everyone) {
      member.failed = true
      if (block.rescuable) Object.assign(member.set, { ansible_failed_task: failedTask, ansible_failed_result: result })
    }
  }
  const sequel = { ignored: ignored || undefined, rescued: rescued || undefined }
  batch.run.emit({ type: 'result', ...outcomeOf(hostResult, turn, started), ...sequel })
}

/** any_errors_fatal and max_fail_percentage. A host that is lost counts like one that failed. */
export function haltIfNeeded(node: Task | Include, hosts: HostState[], block: BlockContext): void {
  const { batch } = block
  const failedHosts = hosts.filter((host) => !isActive(host))
  if (failedHosts.length === 0 || batch.run.keepsGoing) return
  const fatal =
    leniently(() =>
      flagOf(node.keywords.anyErrorsFatal, taskScope(block, failedHosts[0]!.name, node), 'any_errors_fatal'),
    ) ?? playDefaultsOf(batch.run, batch.play).anyErrorsFatal
  const final = !block.rescuable || failedHosts.some(({ unreachable }) => unreachable)
  if (!fatal && !(final && tooManyFailed(batch))) return
  for (const host of final ? batch.hosts : hosts) host.failed ||= !host.unreachable
  batch.halted ||= final
}

function tooManyFailed({ run, play, hosts }: Batch): boolean {
  if (play.maxFailPercentage === undefined) return false
  const limit = numberOf(play.maxFailPercentage, playScope(run, play), 'max_fail_percentage') ?? 100
  return (hosts.filter((host) => !isActive(host)).length / hosts.length) * 100 > limit
}

function isIgnored({ status }: HostResult, { block, task, host }: Turn): boolean {
  const [value, keyword] =
    status === 'failed'
      ? [task.keywords.ignoreErrors, 'ignore_errors']
      : [task.keywords.ignoreUnreachable, 'ignore_unreachable']
  return value !== undefined && (flagOf(value, taskScope(block, host.name, task), keyword) ?? false)
}

function markRolesDone({ batch, roles }: BlockContext, host: HostState): void {
  if (roles.length > 0) batch.rolesDone.set(host, new Set([...(batch.rolesDone.get(host) ?? []), ...roles]))
}
