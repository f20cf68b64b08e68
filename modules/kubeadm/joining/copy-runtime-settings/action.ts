import type { Action } from '#controller/run/executor/action.ts'
import * as specs from './spec.ts'

export const copyRuntimeSettings: Action<typeof specs.copyRuntimeSettings> = async (args, context) => {
  const { host, runtime } = args.join.peer
  const { files } = await context.readOn(host, specs.readRuntimeSettings, runtime)
  return context.call(specs.copyRuntimeSettings, { ...args, files })
}
