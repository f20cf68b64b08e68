import type { Planner } from '#agent/api/plan.ts'
import { NOTE } from '../note.ts'
import type * as specs from './spec.ts'

export const finishUpgrade: Planner<typeof specs.finishUpgrade> = (_args, host) => ({
  changes: NOTE.read(host) ? NOTE.remove(host) : [],
})
