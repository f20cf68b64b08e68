import type { ActionReply } from '#controller/model/action-reply.ts'
import type { ActionContext, CallOptions } from '#controller/run/executor/action.ts'
import type { TaskReply } from '#protocol/messages.ts'
import type { PlannerArgs, ResultOf, StepSpec } from '#protocol/spec.ts'

export type Step = <S extends StepSpec>(spec: S, args: PlannerArgs<S>, options?: CallOptions) => Promise<ResultOf<S>>

class Halt extends Error {}

/** Runs agent modules as one task, which ends at the first that fails or is skipped. The last gives the result. */
export async function inSteps(
  context: ActionContext,
  work: (steps: { onHost: Step; onCluster: Step }) => Promise<unknown>,
  options?: CallOptions,
): Promise<ActionReply> {
  const replies: TaskReply[] = []
  const stepOn =
    (cluster: boolean): Step =>
    async (spec, args, own) => {
      const reply = await context.call(spec, args, { ...options, ...own, cluster })
      replies.push(reply)
      if (reply.error || reply.result.skipped) throw new Halt()
      return reply.result as never
    }
  await work({ onHost: stepOn(false), onCluster: stepOn(true) }).catch((error: unknown) => {
    if (!(error instanceof Halt)) throw error
  })
  const last = replies.at(-1)!
  const changes = replies.flatMap((reply) => reply.changes)
  return {
    ...last,
    result: { ...last.result, changed: changes.length > 0 },
    changes,
    warnings: replies.flatMap((reply) => reply.warnings ?? []),
    unverified: replies.flatMap((reply) => reply.unverified ?? []),
  }
}
