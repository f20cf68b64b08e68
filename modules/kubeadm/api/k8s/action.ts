import type { Action } from '#controller/run/executor/action.ts'
import type { TaskReply } from '#protocol/messages.ts'
import { chooseCluster } from '../choose-cluster.ts'
import { previewedPaths } from '../previewed.ts'
import { rememberSecretValues } from '../secret-values.ts'
import { readDefinitions } from './definitions.ts'
import * as specs from './spec.ts'

const FAULTS_OF_ONE = ['api-error', 'task-failed', 'invalid-argument', 'conflict']

/** Each definition is a step of its own, since it may need the namespace or the kind that the one before it makes. */
export const k8s: Action<typeof specs.k8s> = async (args, context) => {
  const definitions = await readDefinitions(args, context)
  definitions.forEach(rememberSecretValues)
  const { named, call } = await chooseCluster(args, context)
  const previewed = context.check ? previewedPaths(context, named) : undefined
  const replies: TaskReply[] = []
  for (const definition of definitions) {
    const sent = { ...args, resource_definition: undefined, definition, previewed }
    const reply = await call(specs.k8s, sent)
    const { written, ...result } = reply.result
    if (previewed) Object.assign(previewed, written)
    // A run that was stopped, or has lost the API, must not pass for done.
    const msg = args.continue_on_error && FAULTS_OF_ONE.includes(reply.error?.code ?? '') && reply.error!.message
    if (msg) replies.push({ changes: reply.changes, result: { ...result, error: { msg } }, warnings: [msg] })
    else replies.push({ ...reply, result })
    if (replies.at(-1)!.error || result.skipped) break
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
