import { NodemendError } from '../../protocol/errors.ts'
import { hasBaselines, NO_BASELINE } from '../drift/baseline.ts'
import { checkedName } from '../drift/store.ts'
import { loadSubjects } from '../drift/subjects.ts'
import { outputFile } from '../report/output-file.ts'
import { linesOf, styled } from '../report/text.ts'
import type { Operator } from '../run/options.ts'
import { cron } from '../schedule/cron.ts'
import { parseInterval } from '../schedule/interval.ts'
import { jobOf, warningsAbout } from '../schedule/job.ts'
import { systemd } from '../schedule/systemd.ts'
import { DEFAULT_DEADLINE, driftOptions, type DriftFlags } from './drift-flags.ts'
import { outletsOf } from './drift.ts'
import { withOperator } from './operator.ts'
import { noInventory, readSettings } from './settings.ts'

/** Seconds between a check's deadline and the start of the next, for its notifications. */
const MARGIN = 15

interface Flags extends DriftFlags {
  every: string
  systemd?: boolean
  unitDir?: string
  install?: boolean
  remove?: boolean
}

export function schedule(names: string[], flags: Flags): Promise<number> {
  // The output flags are for the checks to come, not for this command.
  return withOperator({}, async (operator, screen) => {
    const scheduler = flags.systemd ? systemd(flags.unitDir) : cron
    const say = (text: string) =>
      screen.print(linesOf(text).map((line, index) => (index ? line : [styled('green', '✓ '), ...line])))
    if (flags.remove) {
      const name = flags.name === undefined ? await nameOf(names, flags, operator) : checkedName(flags.name)
      const installed = scheduler.installed()
      if (!installed.includes(name)) throw notInstalled(name, installed, flags)
      say(scheduler.remove(name))
      return 0
    }
    const name = await nameOf(names, flags, operator)
    const minutes = parseInterval(flags.every)
    outletsOf(flags)
    if (flags.report !== undefined) outputFile('--report', flags.report, 0o600)
    const deadline = flags.deadline ?? Math.min(DEFAULT_DEADLINE, minutes * 60 - MARGIN)
    if (deadline >= minutes * 60) {
      throw new NodemendError('usage', `A check of up to ${deadline} s would run into the next.`, {
        hint: 'Lower --deadline, or raise --every.',
      })
    }
    const job = jobOf(names, { ...flags, name, deadline, quiet: true, onlyNews: true }, driftOptions(), minutes)
    for (const message of warningsAbout(flags)) operator.emit({ type: 'warning', message })
    if (flags.install) say(scheduler.install(job))
    else process.stdout.write(scheduler.text(job))
    return 0
  })
}

/** Loads all that the check will, so that a mistake shows now and not in the night's mail. */
async function nameOf(names: string[], flags: Flags, outer: Operator): Promise<string> {
  const operator = { ...outer, ask: undefined }
  const { settings, rolesPath } = await readSettings(flags, operator)
  if (settings.inventory.length === 0 && names.length === 0) {
    if (!flags.remove) throw noInventory()
    throw new NodemendError('usage', 'Say which check to remove.', {
      hint: 'Give its --name, or the flags that it was installed with.',
    })
  }
  const { watch } = loadSubjects({ ...flags, names, settings, rolesPath, operator })
  // A scheduled check prints only news, so it would never say this.
  if (!flags.remove && (flags.doctor || names.length === 0) && !hasBaselines(settings)) {
    const message = `The check will not compare ${NO_BASELINE.what}. Record one with \`nodemend drift --record\`.`
    operator.emit({ type: 'warning', message })
  }
  return watch.name
}

function notInstalled(name: string, installed: string[], flags: Flags): NodemendError {
  const other = flags.systemd ? 'For a cron line, leave out --systemd.' : 'For a timer, add --systemd.'
  return new NodemendError('usage', `No ${flags.systemd ? 'timer' : 'cron line'} is installed for ${name}.`, {
    hint: installed.length > 0 ? `Give --name one of: ${installed.join(', ')}.` : other,
  })
}
