import { NodemendError } from '../../../protocol/errors.ts'
import type { TaskReply } from '../../../protocol/messages.ts'
import type { putBackSpec } from '../../../protocol/modules/control.ts'
import { withoutRepeats } from '../../../protocol/step-key.ts'
import { checkedReply, noticesAsEvents } from '../../run/replies.ts'
import { routeTo } from '../../run/route.ts'
import type { ControlAction } from './context.ts'

export const putBack: ControlAction<typeof putBackSpec> = async (_args, { job, check, leaveBehind }) => {
  const { frame, task, scope, host } = job
  const { run } = frame.batch
  if (!frame.rescued)
    throw new NodemendError('invalid-playbook', 'put_back is outside a `rescue`', {
      hint: 'Move it into that of a block.',
    })
  if (check) return { result: { skipped: true } }
  const tries = frame.rescued.filter((each) => each.host === host)
  // A resume must do these again, and not take them as done.
  run.checkpoint.spend(tries.map(({ key }) => key))
  const request = {
    tasks: tries.map(({ key }) => withoutRepeats(key)),
    unchanged: run.checkpoint.unchanged,
    diff: run.settings.diff,
  }
  const replies: TaskReply[] = []
  for (const name of new Set([...tries.toReversed().flatMap(({ on }) => on ?? []), host.name])) {
    const { link } = routeTo(name, frame, task, scope, name === host.name)
    await run.lock.confirm()
    const reply = checkedReply(
      await link.request('put-back', { run: link.header, ...request }, noticesAsEvents(run.emit, host.name)),
    )
    replies.push(reply)
    for (const summary of reply.unverified ?? [])
      leaveBehind(`${name} ${summary}`, `what this did, which cannot be undone: ${summary}`)
    if (reply.error) break
  }
  host.restored = Date.now()
  const changes = replies.flatMap((reply) => reply.changes)
  return { result: { changed: changes.length > 0 }, changes, error: replies.at(-1)!.error }
}
