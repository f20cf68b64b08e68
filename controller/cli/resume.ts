import { dirname } from 'node:path'
import { NodemendError } from '../../protocol/errors.ts'
import { loadInventory } from '../inventory/index.ts'
import { loadPlaybook } from '../playbook/index.ts'
import { findRun } from '../run/history.ts'
import { resumeRun } from '../run/index.ts'
import { withOperator } from './operator.ts'
import { readSettings, type RunFlags } from './settings.ts'

export function resume(id: string, flags: RunFlags): Promise<number> {
  return withOperator(flags, async (operator) => {
    const record = findRun(id, 'resume')
    if (!record.playbook.path) {
      throw new NodemendError('usage', `Run ${record.id} has no playbook to carry on.`, {
        hint: `Give the \`nodemend ${record.command}\` command again.`,
      })
    }
    const { settings, rolesPath } = await readSettings(flags, operator, record.settings)
    const playbook = loadPlaybook(record.playbook.path, { rolesPath, extraVars: settings.extraVars })
    const inventory = loadInventory(settings.inventory, { playbookDir: dirname(playbook.path) })
    return resumeRun(record, { playbook, inventory, settings, operator })
  })
}
