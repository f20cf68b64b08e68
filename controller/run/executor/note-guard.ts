import type { Dict } from '#lib/data.ts'
import type { GuardUse } from '#protocol/spec.ts'
import type { ActionReply } from '../../model/action-reply.ts'
import { mask } from '../../secrets/index.ts'
import { flagOf, textOf } from './keywords.ts'
import type { HostTask } from './state.ts'

/** Notes a task that a rollback has to repeat, as its spec says. `given` are its arguments as they were rendered. */
export function noteGuard(hostTask: HostTask, given: Dict, { error, result }: ActionReply): void {
  const { task } = hostTask
  const guard = guardOf(hostTask, given)
  if (!guard || guard.undoes || result?.skipped) return
  // A wait that ran out is what the rollback is for, unless the playbook only used it to find something out.
  const isProbe = Boolean(task.keywords.ignoreErrors ?? task.failedWhen)
  if ((error || result?.failed) && (isProbe || guard.before || error?.code === 'invalid-argument')) return
  write(hostTask, given, guard)
}

/** A task that is its own way back is noted before it runs, as an intent is in a journal. */
export function noteWayBack(hostTask: HostTask, given: Dict): void {
  const guard = guardOf(hostTask, given)
  if (guard?.undoes) write({ ...hostTask, name: `Undo: ${hostTask.name}` }, given, guard)
}

function guardOf({ mode, task }: HostTask, given: Dict): GuardUse | undefined {
  return mode === 'apply' ? task.spec.guard?.(given) : undefined
}

function write(hostTask: HostTask, given: Dict, guard: GuardUse): void {
  const { task, scope, run, host, name, order, delegate, hidden } = hostTask
  const args = { ...given, ...guard.args }
  if (guard.isGeneral && (hidden || mask(args) !== args)) return
  const { become, becomeUser, remoteUser, connection } = task.keywords
  const keywords = {
    become: flagOf(become, scope, 'become'),
    becomeUser: textOf(becomeUser, scope),
    remoteUser: textOf(remoteUser, scope),
    connection: textOf(connection, scope),
    delegateTo: delegate,
  }
  const { before = false } = guard
  run.batches.write(
    { guard: { module: task.spec.name, name: mask(name), host: host.name, args, order, before, keywords } },
    { sync: guard.undoes !== undefined },
  )
}
