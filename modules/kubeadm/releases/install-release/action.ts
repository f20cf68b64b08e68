import type { Action } from '#controller/run/executor/action.ts'
import { offerBinaries } from '../binaries-dir.ts'
import * as specs from './spec.ts'

export const installRelease: Action<typeof specs.installRelease> = async (args, context) =>
  context.call(specs.installRelease, { ...args, ...(await offerBinaries(args, context)) })
