import { shellQuote } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import { loadInventoryFor } from '../inventory/index.ts'
import { splitPattern } from '../files/host-patterns.ts'
import type { Emit } from '../model/events.ts'
import type { RunSettings, UserIO } from '../model/options.ts'
import { isBundled } from '../playbook/bundled.ts'
import { loadPlaybook } from '../playbook/index.ts'
import { QuietFilter } from '../report/quiet-filter.ts'
import type { Screen } from '../report/screen.ts'
import { checkNamedFiles } from '../run/named-files.ts'
import { runPlaybook, targetsOf } from '../run/playbook.ts'
import { checkVariables } from '../run/variable-check.ts'
import { listPlays } from './listing.ts'
import { repeatedFlags } from './repeated-flags.ts'
import { noInventory, readSettings, type RunFlags } from './settings.ts'
import { withUserIO } from './user-io.ts'

interface Flags extends RunFlags {
  quiet?: boolean
  syntaxCheck?: boolean
  listHosts?: boolean
  listTasks?: boolean
}

export function run(name: string, flags: Flags): Promise<number> {
  if (!flags.quiet) return withUserIO(flags, (io, screen) => carryOut(name, flags, io, screen))
  const filter = new QuietFilter({ brief: false, quiet: true })
  const work = async (io: UserIO, screen: Screen) => {
    let warned = false
    const emit: Emit = (event) => {
      warned ||= event.type === 'warning'
      io.emit(event)
    }
    // Nobody may agree to a plan that is not shown.
    const status = await carryOut(name, flags, { ...io, emit, ask: undefined }, screen)
    filter.end({ show: status !== 0 || warned })
    return status
  }
  return withUserIO(flags, work, (printer) => filter.before(printer))
}

async function carryOut(name: string, flags: Flags, io: UserIO, screen: Screen): Promise<number> {
  const { settings, config } = await readSettings(flags, io)
  const playbook = loadPlaybook(name, { ...config, extraVars: settings.extraVars })
  const inventory = loadInventoryFor(playbook, settings.inventory)
  const targets = () => targetsOf({ playbook, inventory, settings })
  if (flags.listHosts || flags.listTasks) {
    listPlays(playbook, { ...flags, ...settings, hosts: flags.listHosts ? targets() : undefined }, screen)
    return 0
  }
  if (flags.syntaxCheck) {
    checkNamedFiles({ playbook, inventory })
    checkVariables({ playbook, inventory, settings, io }, inventory.hostNames)
    if (!flags.json) screen.print([[`${name} is valid.`]])
    return 0
  }
  if (inventory.hostNames.length === 0 && targets().flat().length === 0)
    throw settings.inventory.length === 0 ? noInventory() : emptyInventory(settings.inventory)
  const commandWithout = (hosts: string[]) =>
    runCommand(isBundled(playbook.path) ? name : playbook.path, flags, settings, [
      ...splitPattern(flags.limit ?? 'all'),
      ...hosts.map((host) => `!${host}`),
    ])
  return runPlaybook({ playbook, inventory, settings, io, command: 'run', commandWithout })
}

function emptyInventory(sources: string[]): NodemendError {
  return new NodemendError('no-hosts', `The inventory ${sources.join(', ')} has no hosts`, {
    hint: 'Check the file, or name another with -i.',
  })
}

/** Without --yes: with fewer hosts it is another plan, which the operator has not seen. */
function runCommand(playbook: string, flags: Flags, settings: RunSettings, limit: string[]): string {
  const valued = {
    '--tags': flags.tags?.join(','),
    '--skip-tags': flags.skipTags?.join(','),
    '--start-at-task': flags.startAtTask,
    '--limit': limit.join(','),
  }
  const switches = { '--check': flags.check, '--diff': flags.diff }
  const words = [
    ...repeatedFlags(flags, settings),
    ...Object.entries(switches).flatMap(([flag, isOn]) => (isOn ? flag : [])),
    ...Object.entries(valued).flatMap(([flag, value]) => (value ? [flag, value] : [])),
  ]
  return ['nodemend', 'run', playbook, ...words].map(shellQuote).join(' ')
}
