import type { Action } from '#controller/run/executor/action.ts'
import { inSteps } from '../../in-steps.ts'
import { restartKubeProxy } from '../../settings/kube-proxy-settings/spec.ts'
import * as specs from './spec.ts'

export const endpointInCluster: Action<typeof specs.endpointInCluster> = (args, context) =>
  inSteps(context, async ({ onCluster }) => {
    const { stale } = await onCluster(specs.endpointInCluster, args)
    for (const node of stale) await onCluster(restartKubeProxy, { node, fields: [], timeout: 120 })
  })
