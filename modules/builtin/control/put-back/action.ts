import { noticesAsEvents } from '#controller/agents/replies.ts'
import type { Action } from '#controller/run/executor/action.ts'
import { routeTo } from '#controller/run/executor/route.ts'
import { NodemendError } from '#lib/errors.ts'
import type { TaskReply } from '#protocol/messages.ts'
import { withoutRepeats } from '#protocol/step-key.ts'
import type * as specs from './spec.ts'

export const putBack: Action<typeof specs.putBack> = async (_args, { hostTask, check, leaveBehind }) => {
  const { run, block, task, scope, host } = hostTask
  if (!block.rescued)
    throw new NodemendError('invalid-playbook', 'put_back is outside a `rescue`', {
      hint: 'Move it into that of a block.',
    })
  if (check) return { result: { skipped: true } }
  const tries = block.rescued.filter((each) => each.host === host)
  // A resume must do these again, and not take them as done.
  run.checkpoint.expire(tries.map(({ key }) => key))
  const request = {
    tasks: tries.map(({ key }) => withoutRepeats(key)),
    unchanged: run.checkpoint.unchanged,
    diff: run.settings.diff,
  }
  const replies: TaskReply[] = []
  for (const name of new Set([...tries.toReversed().flatMap(({ on }) => on ?? []), host.name])) {
    const { client } = routeTo(name, block, task, scope, name === host.name)
    await run.lock.confirm()
    const notices = noticesAsEvents(run.emit, host.name)
    const reply = await client.request('put-back', { run: client.header, ...request }, notices)
    replies.push(reply)
    for (const summary of reply.unverified ?? [])
      leaveBehind(`${name} ${summary}`, `what this did, which cannot be undone: ${summary}`)
    if (reply.error) break
  }
  host.restored = Date.now()
  const changes = replies.flatMap((reply) => reply.changes)
  return { result: { changed: changes.length > 0 }, changes, error: replies.at(-1)!.error }
}
