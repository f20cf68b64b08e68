import type { Action } from '#controller/run/executor/action.ts'
import { inSteps } from '../../in-steps.ts'
import * as specs from './spec.ts'

/** One task, so that no choice of tags can separate the reset from the checks before it. */
export const kubeadmReset: Action<typeof specs.kubeadmReset> = (_args, context) =>
  inSteps(context, async ({ onHost }) => {
    await onHost(specs.stopNode, {})
    await onHost(specs.unmountVolumes, {})
    await onHost(specs.wipeNode, {})
  })
