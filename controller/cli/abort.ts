import { NodemendError } from '#lib/errors.ts'
import { loadInventoryFor } from '../inventory/index.ts'
import { clearHosts, stopController } from '../run/abort.ts'
import { findRun, isRunId, runIds } from '../store/history.ts'
import { readSettings, type RunFlags } from './settings.ts'
import { withUserIO } from './user-io.ts'

export function abort(idOrLast: string, flags: RunFlags): Promise<number> {
  return withUserIO(flags, async (io) => {
    // doctor also names runs that were started on another machine.
    const isForeign = isRunId(idOrLast) && !runIds().includes(idOrLast)
    const record = isForeign ? undefined : findRun(idOrLast, 'abort')
    const id = record?.id ?? idOrLast
    const stopped = await stopController(id, io)
    const { settings } = await readSettings(flags, io, record && { ...record.settings, deadline: undefined })
    if (settings.inventory.length === 0 && !record) {
      throw new NodemendError('unknown-run', `There is no run \`${id}\` on this machine`, {
        hint: '`nodemend runs` lists them. For a run of another machine, name its inventory with -i.',
      })
    }
    if (!record) io.emit({ type: 'warning', message: `run ${id} is not stored here, so every host is asked` })
    const inventory = loadInventoryFor(record?.playbook, settings.inventory)
    return clearHosts({ id, record, stopped }, { inventory, settings, io })
  })
}
