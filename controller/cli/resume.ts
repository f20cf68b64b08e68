import { NodemendError } from '#lib/errors.ts'
import { loadInventoryFor } from '../inventory/index.ts'
import { loadPlaybook } from '../playbook/index.ts'
import { resumeRun } from '../run/playbook.ts'
import { findRun } from '../store/history.ts'
import { readSettings, type RunFlags } from './settings.ts'
import { withUserIO } from './user-io.ts'

export function resume(id: string, flags: RunFlags): Promise<number> {
  return withUserIO(flags, async (io) => {
    const record = findRun(id, 'resume')
    if (!record.playbook.path) {
      throw new NodemendError('usage', `Run ${record.id} has no playbook to resume.`, {
        hint: `Give the \`nodemend ${record.command}\` command again.`,
      })
    }
    const { settings, config } = await readSettings(flags, io, record.settings)
    const playbook = loadPlaybook(record.playbook.path, { ...config, extraVars: settings.extraVars })
    const inventory = loadInventoryFor(playbook, settings.inventory)
    return resumeRun(record, { playbook, inventory, settings, io })
  })
}
