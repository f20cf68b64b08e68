import type { Action } from '#controller/run/executor/action.ts'
import { waitForNode } from '../../maintenance/wait-for-node/action.ts'
import * as waitSpecs from '../../maintenance/wait-for-node/spec.ts'
import * as specs from './spec.ts'

export const verifyMendedNode: Action<typeof specs.verifyMendedNode> = async (args, context) => {
  const own = await context.call(specs.verifyMendedNode, args)
  if (context.check) return { ...own, unverified: [] }
  const { node, failing = [] } = own.result
  const unverified = [
    ...(own.unverified ?? []),
    ...failing.map((name) => `that ${name} works: kubelet starts it, but it is not healthy`),
  ]
  if (own.error || !node) return { ...own, unverified }
  const wait = { node, boot_id: undefined, logs: false, timeout: args.timeout }
  const first = await context.call(waitSpecs.waitForNode, wait, { cluster: true })
  if (!first.result.state)
    return { ...own, unverified: [...unverified, 'that the Node is Ready, since no API server answers'] }
  return { ...own, unverified, error: (await waitForNode(wait, context)).error }
}
