import { loadInventory } from '../inventory/index.ts'
import { printJson } from '../report/json.ts'
import type { Report } from '../report/report.ts'
import { topologyLines } from '../report/topology.ts'
import { isLostHost } from '../run/perform.ts'
import { exitStatus } from '../run/proceedings.ts'
import { emptyRecap } from '../run/state.ts'
import { readTopology } from '../topology/index.ts'
import type { HostFlags } from './flags.ts'
import { withOperator } from './operator.ts'
import { noInventory, readSettings } from './settings.ts'

export function topology(flags: HostFlags): Promise<number> {
  const warnings: string[] = []
  // With --json, stdout is one document: the topology, or else the error that prevented it.
  const onlyFatal = (printer: Report): Report => ({
    emit(event) {
      if (event.type === 'warning') warnings.push([event.host ?? [], event.message].flat().join(': '))
      else if (event.type === 'error' && event.host === undefined) printer.emit(event)
    },
  })
  return withOperator(
    flags,
    async (operator, screen) => {
      const { settings } = await readSettings(flags, operator)
      if (settings.inventory.length === 0) throw noInventory()
      const inventory = loadInventory(settings.inventory)
      const found = await readTopology({ inventory, settings, operator, signal: operator.interrupt })
      for (const error of found.errors) operator.emit({ type: 'error', ...error })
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
