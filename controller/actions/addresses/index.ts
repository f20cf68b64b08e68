import { addressMapping } from './mapping.ts'
import { ownMachineSteps } from './own-machine.ts'
import { signingActions } from './signing.ts'
import { trustHostKey } from './trust-host-key.ts'

export const actions = {
  address_mapping: addressMapping,
  trust_host_key: trustHostKey,
  own_machine_steps: ownMachineSteps,
  ...signingActions,
}
