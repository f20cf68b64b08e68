import type { ActionReply } from './action.ts'
import { actions as addresses } from './addresses/index.ts'
import { actions as cluster } from './cluster/index.ts'
import type { ControlContext } from './control/context.ts'
import { actions as control } from './control/index.ts'
import { actions as disruption } from './disruption/index.ts'
import { actions as files } from './files/index.ts'
import { actions as system } from './system/index.ts'
import { systemd } from './system/services.ts'

export const ACTIONS: Record<string, (args: never, context: ControlContext) => ActionReply | Promise<ActionReply>> = {
  ...control,
  ...files,
  ...system,
  ...cluster,
  ...addresses,
  ...disruption,
  service: systemd,
  systemd,
}
