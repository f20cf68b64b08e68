import type { ActionReply } from '#controller/model/action-reply.ts'
import type { ActionContext } from '#controller/run/executor/action.ts'
import { badArguments } from '#lib/errors.ts'
import type { TaskReply } from '#protocol/messages.ts'

/** Two steps, since what is due can be planned only once the lists are fresh. */
export async function refreshThenRun(
  module: string,
  { check }: ActionContext,
  refresh: false | (() => Promise<TaskReply>),
  work: false | ((stale?: boolean) => Promise<TaskReply>),
): Promise<ActionReply> {
  const first = refresh && (await refresh())
  if (first && (!work || first.error)) return first
  if (!work) throw badArguments(`${module} has nothing to do`, 'Give `name` or `update_cache`.')
  if (!first) return work()
  const second = await work(check && first.changes.length > 0)
  return { ...second, result: { ...first.result, ...second.result, changed: second.changes.length > 0 } }
}
