import type { Action } from '#controller/run/executor/action.ts'
import { inSteps } from '../../in-steps.ts'
import { identifyNode } from '../identify-node/spec.ts'
import * as specs from './spec.ts'

export const leaveEtcd: Action<typeof specs.leaveEtcd> = (_args, context) =>
  inSteps(context, async ({ onHost, onCluster }) => onCluster(specs.removeMember, await onHost(identifyNode, {})))
