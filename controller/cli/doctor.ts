import { text } from 'node:stream/consumers'
import { NodemendError } from '../../protocol/errors.ts'
import { consult } from '../doctor/consultation.ts'
import { causesOf, recognise } from '../doctor/explain.ts'
import { planTreatment, runRepair } from '../doctor/treatment.ts'
import { loadInventory } from '../inventory/index.ts'
import { explanationLines, treatmentLines } from '../report/findings.ts'
import type { Line } from '../report/text.ts'
import type { Operator } from '../run/options.ts'
import type { DoctorFlags } from './doctor-flags.ts'
import { withOperator } from './operator.ts'
import { repeatedFlags } from './repeated-flags.ts'
import { noInventory, readSettings } from './settings.ts'

export function doctor(error: string | undefined, flags: DoctorFlags): Promise<number> {
  return withOperator(flags, async (operator, screen) => {
    const show = (lines: Line[]) => (flags.json ? screen.printToStderr(lines) : screen.print(lines))
    if (error !== undefined && !flags.explain) {
      throw new NodemendError('usage', 'doctor takes an argument only with --explain.', {
        hint: 'Name the inventory with -i, and hosts with --limit.',
      })
    }
    const only = flags.explain ? await explain(error, operator, show) : flags.only
    const { settings } = await readSettings(flags, operator)
    if (settings.inventory.length === 0) throw noInventory()
    const inventory = loadInventory(settings.inventory)
    const examine = () =>
      consult({ inventory, settings, operator, only, skip: flags.skip, flags: repeatedFlags(flags) })

    const { status, findings } = await examine()
    const treatment = planTreatment(flags.fix ? findings : [])
    show(treatmentLines(treatment))
    if (treatment.steps.length === 0) return status
    if (!operator.yes && !operator.ask) {
      throw new NodemendError('needs-yes', '--fix needs a confirmation, and there is no terminal to ask on', {
        hint: 'Read each plan by adding --check --diff to its command, then add --yes.',
      })
    }
    for (const { repair } of treatment.steps) {
      show([[]])
      const failure = await runRepair(repair!, settings, operator)
      if (failure) return failure
    }
    show([[]])
    return (await examine()).status
  })
}

/** Gives the checks that can cause the error. For one that is not known, that is all of them. */
async function explain(given: string | undefined, { ask, emit }: Operator, show: (lines: Line[]) => void) {
  const error = given ?? (ask ? await ask('Paste the error:') : await text(process.stdin))
  if (error.trim() === '') {
    throw new NodemendError('usage', '--explain got no error.', { hint: 'Give it in quotes, or on stdin.' })
  }
  const known = recognise(error)
  if (known.length === 0) emit({ type: 'warning', message: 'That error is not a known one, so every check is made.' })
  show(explanationLines(known))
  return causesOf(known).map(([check]) => check)
}
