import type { Action } from '#controller/run/executor/action.ts'
import { inSteps } from '../../in-steps.ts'
import { identifyNode } from '../identify-node/spec.ts'
import { viewCluster } from '../view-cluster/spec.ts'
import * as specs from './spec.ts'

export const saveNode: Action<typeof specs.saveNode> = (args, context) =>
  inSteps(context, async ({ onHost, onCluster }) => {
    const { view } = args.offline ? {} : await onCluster(viewCluster, await onHost(identifyNode, {}))
    await onHost(specs.recordNode, { ...args, view })
  })
