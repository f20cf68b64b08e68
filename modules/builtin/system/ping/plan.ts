import type { Planner } from '#agent/api/plan.ts'
import type * as specs from './spec.ts'

export const ping: Planner<typeof specs.ping> = ({ data }) => ({
  result: data === 'crash' ? { failed: true, msg: 'boom' } : { ping: data },
})
