import type { Planner } from '#agent/api/plan.ts'
import { bootId, REBOOT_NOTE } from '../boot-state.ts'
import type * as specs from './spec.ts'

export const expectBoot: Planner<typeof specs.expectBoot> = ({ kernel }, host) => ({
  changes: REBOOT_NOTE.write(host, { kernel, from: bootId(host) }),
})
