import type { Action } from '#controller/run/executor/action.ts'
import { inSteps } from '../../in-steps.ts'
import * as specs from './spec.ts'

/** The host is asked before the API, so that a pod which is made meanwhile is not taken for an unknown one. */
export const waitForUnknownPods: Action<typeof specs.waitForUnknownPods> = (args, context) => {
  return inSteps(context, async ({ onHost, onCluster }) => {
    const running = await onHost(specs.listRunningPods, {})
    const { uids } = await onCluster(specs.findUnknownPods, { node: args.node, uids: running.uids })
    await onHost(specs.waitForUnknownPods, { ...args, uids })
  })
}
