import * as reboot from './disruption/reboot.ts'
import * as reset from './disruption/reset.ts'
import * as shared from './disruption/shared.ts'
import type { Spec } from './spec.ts'

export const specs: Spec[] = [shared, reset, reboot].flatMap((group) => Object.values<Spec>(group))
