import { dirname } from 'node:path'
import { shellQuote } from '../../protocol/data.ts'
import { NodemendError } from '../../protocol/errors.ts'
import { loadInventory } from '../inventory/index.ts'
import { splitPattern } from '../inventory/patterns.ts'
import { loadPlaybook } from '../playbook/index.ts'
import { listPlays } from './listing.ts'
import { withOperator } from './operator.ts'
import { repeatedFlags } from './repeated-flags.ts'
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
    if (inventory.hostNames.length === 0 && targets().flat().length === 0)
      throw settings.inventory.length === 0 ? noInventory() : emptyInventory(settings.inventory)
    const commandWithout = (hosts: string[]) =>
      runCommand(name, flags, [...splitPattern(flags.limit ?? 'all'), ...hosts.map((host) => `!${host}`)])
    return runPlaybook({ playbook, inventory, settings, operator, command: 'run', commandWithout })
  })
}

function emptyInventory(sources: string[]): NodemendError {
  return new NodemendError('no-hosts', `The inventory ${sources.join(', ')} has no hosts`, {
    hint: 'Check the file, or name another with -i.',
  })
}

/** Without --yes: with fewer hosts it is another plan, which the operator has not seen. */
function runCommand(playbook: string, flags: Flags, limit: string[]): string {
  const valued = {
    '--tags': flags.tags?.join(','),
    '--skip-tags': flags.skipTags?.join(','),
    '--start-at-task': flags.startAtTask,
    '--limit': limit.join(','),
  }
  const switches = { '--check': flags.check, '--diff': flags.diff }
  const words = [
    ...repeatedFlags(flags),
    ...Object.entries(switches).flatMap(([flag, isOn]) => (isOn ? flag : [])),
    ...Object.entries(valued).flatMap(([flag, value]) => (value ? [flag, value] : [])),
  ]
  return ['nodemend', 'run', playbook, ...words].map(shellQuote).join(' ')
}
