import type { Planner } from '#agent/api/plan.ts'
import { describeKinds, measureKinds } from './kinds.ts'
import type * as specs from './spec.ts'

export const etcdContents: Planner<typeof specs.etcdContents> = async (_args, host) => {
  const kinds = await measureKinds(host)
  return { result: { kinds, summary: describeKinds(kinds) } }
}
