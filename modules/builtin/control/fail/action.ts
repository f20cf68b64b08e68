import type { Action } from '#controller/run/executor/action.ts'
import type * as specs from './spec.ts'

export const fail: Action<typeof specs.fail> = ({ msg }) => ({ result: { failed: true, msg } })
