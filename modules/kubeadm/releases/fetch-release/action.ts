import type { Action } from '#controller/run/executor/action.ts'
import { offerBinaries } from '../binaries-dir.ts'
import * as specs from './spec.ts'

/** A later task drops them again, so a resume cannot count on them. */
export const fetchRelease: Action<typeof specs.fetchRelease> = async (args, context) =>
  context.call(specs.fetchRelease, { ...args, ...(await offerBinaries(args, context)) }, { afresh: true })
