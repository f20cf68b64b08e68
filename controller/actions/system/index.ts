import type { Actions } from '../action.ts'
import { raw, script } from './commands.ts'
import { anyPackage, apt, dnf } from './packages.ts'
import { reboot } from './reboot.ts'
import { waitForConnection } from './reconnect.ts'

export const actions: Actions = {
  raw,
  script,
  package: anyPackage,
  apt,
  dnf,
  reboot,
  wait_for_connection: waitForConnection,
}
