import type { Planner } from '#agent/api/plan.ts'
import { expandPath, readFile } from '../paths.ts'
import type * as specs from './spec.ts'

export const slurp: Planner<typeof specs.slurp> = (args, host) => {
  const source = expandPath(host, args.src)
  return { result: { content: readFile(host, source).toString('base64'), source, encoding: 'base64' } }
}
