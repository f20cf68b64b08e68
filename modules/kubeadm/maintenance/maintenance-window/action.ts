import type { Action } from '#controller/run/executor/action.ts'
import { refuse } from '#lib/errors.ts'
import type * as specs from './spec.ts'
import { isOpen } from './window.ts'

export const maintenanceWindow: Action<typeof specs.maintenanceWindow> = ({ window }, { check }) => {
  if (isOpen(window, new Date())) return {}
  const message = `The maintenance window (${window.text}) is closed`
  if (check) return { warnings: [message] }
  refuse(message, 'Run again inside it; the hosts that are done stay done.')
}
