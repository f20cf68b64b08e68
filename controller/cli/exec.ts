import type { Dict } from '#lib/data.ts'
import { loadInventory, requireHosts } from '../inventory/index.ts'
import { adHocPlaybook } from '../playbook/index.ts'
import type { Playbook } from '../playbook/model.ts'
import { runPlaybook, targetsOf } from '../run/playbook.ts'
import { mask } from '../secrets/index.ts'
import { toText } from '../template/index.ts'
import { listPlays } from './listing.ts'
import { readSettings, type RunFlags } from './settings.ts'
import { withUserIO } from './user-io.ts'

interface Flags extends RunFlags {
  moduleName: string
  args?: string
  taskTimeout?: number
  listHosts?: boolean
}

export function exec(pattern: string, flags: Flags): Promise<number> {
  // The command's output is the point, so log records come between its lines only from -vv on.
  return withUserIO({ ...flags, logsToStderr: (flags.verbose ?? 0) > 1 }, async (io, screen) => {
    const { settings, config } = await readSettings(flags, io)
    const inventory = loadInventory(settings.inventory)
    requireHosts(inventory, pattern)
    // Listing hosts needs no task, and the default module would ask for its command.
    const call = flags.listHosts
      ? { module: 'ping' }
      : { module: flags.moduleName, args: flags.args, timeout: flags.taskTimeout }
    const playbook = adHocPlaybook({ pattern, ...call }, { ...config, extraVars: settings.extraVars })
    if (!flags.listHosts) {
      const given = { playbook, inventory, settings, io: { ...io, streams: !flags.oneLine } }
      return runPlaybook({ ...given, command: 'exec', describe: describeAdHoc })
    }
    listPlays(playbook, { ...settings, json: flags.json, hosts: targetsOf({ playbook, inventory, settings }) }, screen)
    return 0
  })
}

/** What `exec` was asked to do, for the list of runs: "workers: uptime", "all: file path=/tmp/x state=absent". */
function describeAdHoc({ plays: [play] }: Playbook): string | undefined {
  const task = play?.sections.flat()[0]
  if (task?.type !== 'task') return undefined
  const { name, freeForm } = task.spec
  const words = Object.entries(mask<Dict>(task.args)).map(
    ([key, value]) => (key === freeForm ? '' : `${key}=`) + toText(value),
  )
  return `${toText(play!.hosts)}: ${[...(name === 'command' ? [] : [name]), ...words].join(' ')}`
}
