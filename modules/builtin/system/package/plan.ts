import type { Planner } from '#agent/api/plan.ts'
import { findPackageManager } from '../programs.ts'
import type * as specs from './spec.ts'

export const packageManager: Planner<typeof specs.packageManager> = (_args, { files }) => ({
  result: { name: findPackageManager(files) },
})
