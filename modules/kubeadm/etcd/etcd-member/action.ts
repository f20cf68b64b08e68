import type { Action } from '#controller/run/executor/action.ts'
import { previewMemory } from '../../preview-memory.ts'
import * as specs from './spec.ts'

/** The members as the earlier tasks of a preview would leave them. */
const previewed = previewMemory((): { members?: specs.Member[] } => ({}))

export const etcdMember: Action<typeof specs.etcdMember> = async (args, context) => {
  const memory = previewed(context)
  const reply = await context.call(specs.etcdMember, { ...args, preview: context.check, assumed: memory.members })
  if (reply.changes.length > 0) memory.members = reply.result.members
  return reply
}
