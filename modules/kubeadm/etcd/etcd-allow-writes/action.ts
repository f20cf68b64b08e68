import type { Action } from '#controller/run/executor/action.ts'
import * as specs from './spec.ts'

/** A preview has defragmented nothing, so it cannot tell whether the data will fit. */
export const etcdAllowWrites: Action<typeof specs.etcdAllowWrites> = ({ quota }, context) =>
  context.call(specs.etcdAllowWrites, { quota: context.check ? undefined : quota })
