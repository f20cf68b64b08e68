import type { Action } from '#controller/run/executor/action.ts'
import * as specs from './spec.ts'

export const installRuntime: Action<typeof specs.installRuntime> = async (args, context) =>
  context.call(specs.installRuntime, {
    ...args,
    ...(await context.readOn(args.join.peer.host, specs.readRuntimeSources, {})),
  })
