import type { Action } from '#controller/run/executor/action.ts'
import * as specs from './spec.ts'

/** Only a removal needs kubeadm-config, and it does without while the API is down: the flag may be the cause. */
export const componentSettings: Action<typeof specs.componentSettings> = async (args, context) => {
  const removes = Object.values(args.flags).some((values) => values.length === 0)
  const stored = removes ? await context.call(specs.readConfiguration, {}, { cluster: true }) : undefined
  return context.call(specs.componentSettings, { ...args, configuration: stored?.result.configuration })
}
