// Gives the agent its planners.
import type { FindPlanner } from '#agent/rpc/task.ts'
import { NodemendError } from '#lib/errors.ts'
import { BUNDLES } from './generated/planners.ts'

export const findPlanner: FindPlanner = async (module) => {
  const bundle = BUNDLES.find(({ planners }) => planners.includes(module))
  if (!bundle) throw new NodemendError('bug', `the agent has no ${module}`)
  return Reflect.get(await bundle.load(), module)
}
