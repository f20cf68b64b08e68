import type { Action } from '#controller/run/executor/action.ts'
import { inSteps } from '../../in-steps.ts'
import * as specs from './spec.ts'

export const kubeProxySettings: Action<typeof specs.kubeProxySettings> = (args, context) =>
  inSteps(context, async ({ onCluster }) => {
    const { stale } = await onCluster(specs.kubeProxySettings, args)
    const [fields, { timeout }] = [Object.keys(args.config), args]
    for (const node of stale) await onCluster(specs.restartKubeProxy, { node, fields, timeout })
  })
