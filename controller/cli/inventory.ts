import { isDict } from '#lib/data.ts'
import { badUsage } from '#lib/errors.ts'
import { loadInventory, requireHosts, type Inventory } from '../inventory/index.ts'
import { graphInventory, listInventory } from '../inventory/listing.ts'
import { printJson } from '../report/json.ts'
import { linesOf } from '../report/text.ts'
import type { InventoryFlags } from './flags.ts'
import { noInventory, readSettings } from './settings.ts'
import { withUserIO } from './user-io.ts'

interface Flags extends InventoryFlags {
  list?: boolean
  host?: string
  playbookDir?: string
}

export function inventory(group: string | undefined, flags: Flags): Promise<number> {
  return withUserIO({}, async (io, screen) => {
    if (group !== undefined && (flags.list || flags.host !== undefined))
      throw badUsage('Only --graph takes a group.', `Leave out \`${group}\`.`)
    const { settings } = await readSettings({ ...flags, listHosts: true }, io)
    if (settings.inventory.length === 0) throw noInventory()
    const loaded = loadInventory(settings.inventory, flags)
    if (flags.list) printJson(listInventory(loaded), 4)
    else if (flags.host !== undefined) printJson(variablesOf(loaded, flags.host), 4)
    else screen.print(linesOf(graphInventory(loaded, group)))
    return 0
  })
}

function variablesOf(loaded: Inventory, pattern: string): unknown {
  const [host, another] = requireHosts(loaded, pattern)
  if (another !== undefined) throw badUsage(`\`${pattern}\` matches more than one host.`, `Name one, such as ${host}.`)
  const { _meta: meta } = listInventory(loaded)
  return (isDict(meta) && isDict(meta.hostvars) && meta.hostvars[host!]) || {}
}
