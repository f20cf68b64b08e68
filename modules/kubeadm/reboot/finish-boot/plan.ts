import type { Planner } from '#agent/api/plan.ts'
import { REBOOT_NOTE } from '../boot-state.ts'
import type * as specs from './spec.ts'

export const finishBoot: Planner<typeof specs.finishBoot> = (_args, host) => ({
  changes: REBOOT_NOTE.read(host) ? REBOOT_NOTE.remove(host) : [],
})
