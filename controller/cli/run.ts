import { dirname } from 'node:path'
import { loadInventory } from '../inventory/index.ts'
import { loadPlaybook } from '../playbook/index.ts'
import { listPlays } from './listing.ts'
import { withOperator } from './operator.ts'
import { noInventory, readSettings, type RunFlags } from './settings.ts'
import { runPlaybook, targetsOf } from '../run/index.ts'

interface Flags extends RunFlags {
  syntaxCheck?: boolean
  listHosts?: boolean
  listTasks?: boolean
}

export function run(name: string, flags: Flags): Promise<number> {
  return withOperator(flags, async (operator, screen) => {
    const { settings, rolesPath } = await readSettings(flags, operator)
    const playbook = loadPlaybook(name, { rolesPath, extraVars: settings.extraVars })
    const inventory = loadInventory(settings.inventory, { playbookDir: dirname(playbook.path) })
    const targets = () => targetsOf({ playbook, inventory, settings })
    if (flags.listHosts || flags.listTasks) {
      listPlays(playbook, { ...flags, ...settings, hosts: flags.listHosts ? targets() : undefined }, screen)
      return 0
    }
    if (flags.syntaxCheck) {
      if (!flags.json) screen.print([[`${name} is valid.`]])
      return 0
    }
    if (settings.inventory.length === 0 && targets().flat().length === 0) throw noInventory()
    return runPlaybook({ playbook, inventory, settings, operator, command: 'run' })
  })
}
