import { text } from 'node:stream/consumers'
import { badUsage, NodemendError } from '#lib/errors.ts'
import { recognise } from '../doctor/explain.ts'
import { planFixes, runRepair } from '../doctor/fix-plan.ts'
import { loadChecks } from '../doctor/registry.ts'
import { runDoctor } from '../doctor/run.ts'
import { loadInventory } from '../inventory/index.ts'
import type { UserIO } from '../model/options.ts'
import { explanationLines, fixPlanLines } from '../report/findings.ts'
import type { Line } from '../report/text.ts'
import type { DoctorFlags } from './doctor-flags.ts'
import { repeatedFlags } from './repeated-flags.ts'
import { noInventory, readSettings } from './settings.ts'
import { withUserIO } from './user-io.ts'

export function doctor(error: string | undefined, flags: DoctorFlags): Promise<number> {
  return withUserIO(flags, async (io, screen) => {
    const show = (lines: Line[]) => (flags.json ? screen.printToStderr(lines) : screen.print(lines))
    if (error !== undefined && !flags.explain) {
      throw new NodemendError('usage', 'doctor takes an argument only with --explain.', {
        hint: 'Name the inventory with -i, and hosts with --limit.',
      })
    }
    const only = flags.explain ? await explain(error, io, show) : flags.only
    const { settings } = await readSettings(flags, io)
    if (settings.inventory.length === 0) throw noInventory()
    const inventory = loadInventory(settings.inventory)
    const examine = () => runDoctor({ inventory, settings, io, only, skip: flags.skip, flags: repeatedFlags(flags) })

    const { status, findings } = await examine()
    const plan = planFixes(flags.fix ? findings : [], await loadChecks())
    show(fixPlanLines(plan))
    if (plan.steps.length === 0) return status
    if (!io.yes && !io.ask) {
      throw new NodemendError('needs-yes', '--fix needs a confirmation, and there is no terminal to ask on', {
        hint: 'Read each plan by adding --check --diff to its command, then add --yes.',
      })
    }
    for (const { repair } of plan.steps) {
      show([[]])
      const failure = await runRepair(repair!, settings, io)
      if (failure) return failure
    }
    show([[]])
    return (await examine()).status
  })
}

/** Gives the checks that can cause the error. For one that is not known, that is all of them. */
async function explain(given: string | undefined, { ask, emit }: UserIO, show: (lines: Line[]) => void) {
  const error = given ?? (ask ? await ask('Paste the error:') : await text(process.stdin))
  if (error.trim() === '') throw badUsage('--explain got no error.', 'Give it in quotes, or on stdin.')
  const known = recognise(error, await loadChecks())
  if (known.length === 0) emit({ type: 'warning', message: 'That error is not a known one, so every check is made.' })
  show(explanationLines(known))
  return known.flatMap(({ causes }) => causes.map(({ check }) => check))
}
