import { text } from 'node:stream/consumers'
import { shellQuote } from '#lib/data.ts'
import { badUsage, NodemendError } from '#lib/errors.ts'
import { byteSize } from '#lib/words.ts'
import { writeBundle, type Bundle } from '../doctor/bundle.ts'
import { recognise } from '../doctor/explain.ts'
import { planFixes, runRepair } from '../doctor/fix-plan.ts'
import { loadChecks, registerOwnChecks } from '../doctor/registry.ts'
import { replayBundle } from '../doctor/replay.ts'
import { runDoctor } from '../doctor/run.ts'
import { loadInventory } from '../inventory/index.ts'
import type { UserIO } from '../model/options.ts'
import { explanationLines, fixPlanLines } from '../report/findings.ts'
import { outputFile } from '../report/output-file.ts'
import { bold, dim, type Line } from '../report/text.ts'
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
    refuseMisfits(flags)
    await registerOwnChecks(flags.checks)
    const only = flags.explain ? await explain(error, io, show) : flags.only
    const { from, skip } = flags
    const saveBundle = flags.bundle === undefined ? undefined : bundleSaver(flags.bundle)
    const { settings } = await readSettings(flags, io)
    if (from !== undefined) return replayBundle({ path: from, only, skip, settings, emit: io.emit })
    if (settings.inventory.length === 0) throw noInventory()
    const inventory = loadInventory(settings.inventory)
    const request = { inventory, settings, io, only, skip, flags: repeatedFlags(flags, settings) }

    const { status, findings, bundle } = await runDoctor({ ...request, wantsBundle: Boolean(saveBundle) })
    if (bundle) show(saveBundle!(bundle))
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
    return (await runDoctor(request)).status
  })
}

function refuseMisfits({ from, fix, bundle, inventory }: DoctorFlags): void {
  if (from === undefined) return
  if (fix) throw badUsage('--fix cannot repair a bundle.', 'Run it with -i on the cluster itself, without --from.')
  if (bundle !== undefined) throw badUsage('--bundle needs hosts, and --from asks none.', 'Leave one of them out.')
  if (inventory) throw badUsage('--from takes its hosts from the bundle.', 'Leave out -i. --limit picks among them.')
}

/** Refuses a bad path before any host is asked. */
function bundleSaver(path: string): (bundle: Bundle) => Line[] {
  if (!/\.(?:tar\.gz|tgz)$/.test(path))
    throw badUsage(`The name of a bundle must end in .tar.gz, and \`${path}\` does not.`, 'Add that ending.')
  outputFile('--bundle', path, 0o600)
  return (bundle) => {
    const size = byteSize(writeBundle(path, bundle))
    const command = `nodemend doctor --from ${shellQuote(path)}`
    return [[], [bold(`Wrote ${path}`), dim(` · ${size} · to see this report again: `), command]]
  }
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
