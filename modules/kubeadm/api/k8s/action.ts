import type { Action } from '#controller/run/executor/action.ts'
import type { TaskReply } from '#protocol/messages.ts'
import { previewedPaths } from '../previewed.ts'
import { rememberSecretValues } from '../secret-values.ts'
import { readDefinitions } from './definitions.ts'
import * as specs from './spec.ts'

/** Each definition is a step of its own, since it may need the namespace or the kind that the one before it makes. */
export const k8s: Action<typeof specs.k8s> = async (args, context) => {
  const definitions = readDefinitions(args, context)
  definitions.forEach(rememberSecretValues)
  const previewed = context.check ? previewedPaths(context) : undefined
  const replies: TaskReply[] = []
  for (const definition of definitions) {
    const sent = { ...args, resource_definition: undefined, definition, previewed }
    const reply = await context.call(specs.k8s, sent, { cluster: true })
    const { written, ...result } = reply.result
    if (previewed) Object.assign(previewed, written)
    replies.push({ ...reply, result })
    if (reply.error || result.skipped) break
  }
  if (replies.length === 1) return replies[0]!
  const changes = replies.flatMap((reply) => reply.changes)
  return {
    result: { changed: changes.length > 0, result: { results: replies.map(({ result }) => result) } },
    changes,
    error: replies.at(-1)?.error,
    unknown: replies.find(({ unknown }) => unknown)?.unknown,
    warnings: replies.flatMap(({ warnings }) => warnings ?? []),
  }
}
