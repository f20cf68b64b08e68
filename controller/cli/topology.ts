import { isLostHost } from '#lib/errors.ts'
import { loadInventory } from '../inventory/index.ts'
import type { Report } from '../model/events.ts'
import { printJson } from '../report/json.ts'
import { topologyLines } from '../report/topology.ts'
import { emptyRecap } from '../run/executor/state.ts'
import { exitStatus } from '../run/session.ts'
import { readTopology } from '../topology/index.ts'
import type { HostFlags } from './flags.ts'
import { noInventory, readSettings } from './settings.ts'
import { withUserIO } from './user-io.ts'

export function topology(flags: HostFlags): Promise<number> {
  const warnings: string[] = []
  // With --json, stdout is one document: the topology, or else the error that prevented it.
  const onlyFatal = (printer: Report): Report => ({
    emit(event) {
      if (event.type === 'warning') warnings.push([event.host ?? [], event.message].flat().join(': '))
      else if (event.type === 'error' && event.host === undefined) printer.emit(event)
    },
  })
  return withUserIO(
    flags,
    async (io, screen) => {
      const { settings } = await readSettings(flags, io)
      if (settings.inventory.length === 0) throw noInventory()
      const inventory = loadInventory(settings.inventory)
      const found = await readTopology({ inventory, settings, io, signal: io.interrupt })
      for (const error of found.errors) io.emit({ type: 'error', ...error })
      screen.show()
      if (flags.json) printJson({ ...found, warnings })
      else screen.print(topologyLines(found))
      return exitStatus(
        found.errors.map(({ error }) => ({ ...emptyRecap(), [isLostHost(error) ? 'unreachable' : 'failed']: 1 })),
      )
    },
    flags.json ? onlyFatal : undefined,
  )
}
