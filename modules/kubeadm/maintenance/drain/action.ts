import type { Action } from '#controller/run/executor/action.ts'
import { inSteps } from '../../in-steps.ts'
import * as specs from './spec.ts'

/** Two steps, since the pods can be listed for good only once no more can arrive. */
export const drain: Action<typeof specs.drain> = (args, context) =>
  inSteps(context, async ({ onCluster }) => {
    await onCluster(specs.cordon, args)
    await onCluster(specs.evictPods, args)
  })
