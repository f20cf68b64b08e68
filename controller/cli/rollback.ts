import { loadInventoryFor } from '../inventory/index.ts'
import { rollbackRun } from '../rollback/index.ts'
import { lastToRollBack } from '../rollback/last.ts'
import { findRun } from '../store/history.ts'
import { readSettings, type RunFlags } from './settings.ts'
import { withUserIO } from './user-io.ts'

export function rollback(id: string, flags: RunFlags): Promise<number> {
  return withUserIO(flags, async (io) => {
    const record = id === 'last' ? lastToRollBack(io.emit) : findRun(id, 'rollback')
    const { settings } = await readSettings(flags, io, { ...record.settings, check: false, diff: false })
    const inventory = loadInventoryFor(record.playbook, settings.inventory)
    return rollbackRun(record, { inventory, settings, io })
  })
}
