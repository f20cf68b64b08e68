import type * as specs from '../../../protocol/modules/disruption/shared.ts'
import type { Action } from '../action.ts'
import { inSteps } from './steps.ts'

/** Two steps, since the pods can be listed for good only once no more can arrive. */
export const drain: Action<typeof specs.drain> = (args, context) =>
  inSteps(context, async ({ onCluster }) => {
    await onCluster('cordon', args)
    await onCluster('evict_pods', args)
  })
