import { loadInventory, requireHosts } from '../inventory/index.ts'
import { adHocPlaybook } from '../playbook/index.ts'
import { runPlaybook, targetsOf } from '../run/index.ts'
import { listPlays } from './listing.ts'
import { withOperator } from './operator.ts'
import { readSettings, type RunFlags } from './settings.ts'

interface Flags extends RunFlags {
  moduleName: string
  args?: string
  taskTimeout?: number
  listHosts?: boolean
}

export function exec(pattern: string, flags: Flags): Promise<number> {
  // The command's output is the point, so log records come between its lines only from -vv on.
  return withOperator({ ...flags, logsToStderr: (flags.verbose ?? 0) > 1 }, async (operator, screen) => {
    const { settings, rolesPath } = await readSettings(flags, operator)
    const inventory = loadInventory(settings.inventory)
    requireHosts(inventory, pattern)
    // Listing hosts needs no task, and the default module would ask for its command.
    const call = flags.listHosts
      ? { module: 'ping' }
      : { module: flags.moduleName, args: flags.args, timeout: flags.taskTimeout }
    const playbook = adHocPlaybook({ pattern, ...call }, { rolesPath, extraVars: settings.extraVars })
    if (!flags.listHosts) {
      const given = { playbook, inventory, settings, operator: { ...operator, streams: !flags.oneLine } }
      return runPlaybook({ ...given, command: 'exec' })
    }
    listPlays(playbook, { ...settings, json: flags.json, hosts: targetsOf({ playbook, inventory, settings }) }, screen)
    return 0
  })
}
