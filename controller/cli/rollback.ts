import { dirname } from 'node:path'
import { loadInventory } from '../inventory/index.ts'
import { findRun } from '../run/history.ts'
import { rollbackRun } from '../run/index.ts'
import { lastToRollBack } from '../run/rollback/last.ts'
import { withOperator } from './operator.ts'
import { readSettings, type RunFlags } from './settings.ts'

export function rollback(id: string, flags: RunFlags): Promise<number> {
  return withOperator(flags, async (operator) => {
    const record = id === 'last' ? lastToRollBack(operator.emit) : findRun(id, 'rollback')
    const { settings } = await readSettings(flags, operator, { ...record.settings, check: false, diff: false })
    const { path } = record.playbook
    const inventory = loadInventory(settings.inventory, { playbookDir: path ? dirname(path) : undefined })
    return rollbackRun(record, { inventory, settings, operator })
  })
}
