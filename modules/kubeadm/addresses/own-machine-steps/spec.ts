import { defineSpec } from '#protocol/spec.ts'
import { mapping, nodes } from '../arguments.ts'

export const ownMachineSteps = defineSpec({
  name: 'own_machine_steps',
  about:
    'Prints the commands to run on the controller after a change of address. They update the kubeconfig and ' +
    'known_hosts, and record a new drift baseline. It changes nothing.',
  args: { mapping, nodes },
  returns: {
    commands: 'Those commands, in order.',
    inventory: 'The new lines of the hosts whose address the run has set.',
  },
})
