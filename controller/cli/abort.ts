import { dirname } from 'node:path'
import { NodemendError } from '../../protocol/errors.ts'
import { loadInventory } from '../inventory/index.ts'
import { clearHosts, stopController } from '../run/abort.ts'
import { findRun, isRunId, runIds } from '../run/history.ts'
import { withOperator } from './operator.ts'
import { readSettings, type RunFlags } from './settings.ts'

export function abort(idOrLast: string, flags: RunFlags): Promise<number> {
  return withOperator(flags, async (operator) => {
    // doctor also names runs that were started on another machine.
    const isForeign = isRunId(idOrLast) && !runIds().includes(idOrLast)
    const record = isForeign ? undefined : findRun(idOrLast, 'abort')
    const id = record?.id ?? idOrLast
    const stopped = await stopController(id, operator)
    const { settings } = await readSettings(flags, operator, record && { ...record.settings, deadline: undefined })
    if (settings.inventory.length === 0 && !record) {
      throw new NodemendError('unknown-run', `There is no run \`${id}\` on this machine`, {
        hint: '`nodemend runs` lists them. For a run of another machine, name its inventory with -i.',
      })
    }
    if (!record) operator.emit({ type: 'warning', message: `run ${id} is not stored here, so every host is asked` })
    const path = record?.playbook.path
    const inventory = loadInventory(settings.inventory, { playbookDir: path ? dirname(path) : undefined })
    return clearHosts({ id, record, stopped }, { inventory, settings, operator })
  })
}
