import { NodemendError } from '../../../protocol/errors.ts'
import type * as specs from '../../../protocol/modules/disruption/reboot.ts'
import { isOpen } from '../../../protocol/window.ts'
import type { Action } from '../action.ts'

export const maintenanceWindow: Action<typeof specs.maintenanceWindow> = ({ window }, { check }) => {
  if (isOpen(window, new Date())) return {}
  const message = `The maintenance window (${window.text}) is closed`
  if (check) return { warnings: [message] }
  throw new NodemendError('refused', message, { hint: 'Run again inside it; the hosts that are done stay done.' })
}
