import { badUsage, NodemendError } from '#lib/errors.ts'
import { registerOwnChecks } from '../doctor/registry.ts'
import { NO_BASELINE } from '../drift/baseline.ts'
import { checkedName } from '../drift/store.ts'
import { loadSubjects } from '../drift/subjects.ts'
import type { UserIO } from '../model/options.ts'
import { outputFile } from '../report/output-file.ts'
import { linesOf, styled } from '../report/text.ts'
import { cron } from '../schedule/cron.ts'
import { parseInterval } from '../schedule/interval.ts'
import { jobOf, warningsAbout, type Job } from '../schedule/job.ts'
import { systemd } from '../schedule/systemd.ts'
import { hasBaselines } from '../store/baselines.ts'
import { BACKUP_PLAYBOOK } from '../store/history.ts'
import { DEFAULT_DEADLINE, driftOptions, type DriftFlags } from './drift-flags.ts'
import { openOutputs } from './drift.ts'
import { backupJob, backupJobName } from './schedule-backup.ts'
import { noInventory, readSettings } from './settings.ts'
import { withUserIO } from './user-io.ts'

/** Seconds between a check's deadline and the start of the next, for its notifications. */
const MARGIN = 15

interface Flags extends DriftFlags {
  every?: string
  systemd?: boolean
  unitDir?: string
  install?: boolean
  remove?: boolean
}

export function schedule(names: string[], flags: Flags): Promise<number> {
  // The output flags are for the runs to come, not for this command.
  return withUserIO({}, async (outer, screen) => {
    const io = { ...outer, ask: undefined }
    const kind = names.includes(BACKUP_PLAYBOOK) ? 'backup' : 'check'
    const scheduler = flags.systemd ? systemd(flags.unitDir, kind) : cron
    const say = (text: string) =>
      screen.print(linesOf(text).map((line, index) => (index ? line : [styled('green', '✓ '), ...line])))
    if (flags.remove) {
      const name = kind === 'backup' ? await backupJobName(flags, io) : await nameOfCheckToRemove(names, flags, io)
      const installed = scheduler.installed()
      if (!installed.includes(name)) throw notInstalled(name, installed, flags)
      say(scheduler.remove(name))
      return 0
    }
    if (flags.report !== undefined) outputFile('--report', flags.report, 0o600)
    const job = await (kind === 'backup' ? backupJob : checkJob)(names, flags, io)
    for (const message of warningsAbout(flags, kind)) io.emit({ type: 'warning', message })
    if (flags.install) say(scheduler.install(job))
    else process.stdout.write(scheduler.text(job))
    return 0
  })
}

async function checkJob(names: string[], flags: Flags, io: UserIO): Promise<Job> {
  const name = await loadCheckName(names, flags, io)
  const minutes = parseInterval(flags.every ?? '15m')
  openOutputs(flags)
  const deadline = flags.deadline ?? Math.min(DEFAULT_DEADLINE, minutes * 60 - MARGIN)
  if (deadline >= minutes * 60)
    throw badUsage(`A check of up to ${deadline} s would run into the next.`, 'Lower --deadline, or raise --every.')
  const scheduled = { ...flags, name, deadline, quiet: true, onlyNews: true }
  return jobOf(names, scheduled, driftOptions(), minutes)
}

async function nameOfCheckToRemove(names: string[], flags: Flags, io: UserIO): Promise<string> {
  return flags.name === undefined ? loadCheckName(names, flags, io) : checkedName(flags.name)
}

/** Loads all that the check will, so that a mistake shows now and not in the night's mail. */
async function loadCheckName(names: string[], flags: Flags, io: UserIO): Promise<string> {
  const { settings, config } = await readSettings(flags, io)
  if (settings.inventory.length === 0 && names.length === 0) {
    if (!flags.remove) throw noInventory()
    throw badUsage('Say which check to remove.', 'Give its --name, or the flags that it was installed with.')
  }
  await registerOwnChecks(flags.checks)
  const { watch } = await loadSubjects({ ...flags, names, settings, config, io })
  // A scheduled check prints only news, so it would never say this.
  if (!flags.remove && (flags.doctor || names.length === 0) && !hasBaselines(settings)) {
    const message = `The check will not compare ${NO_BASELINE.what}. Record one with \`nodemend drift --record\`.`
    io.emit({ type: 'warning', message })
  }
  return watch.name
}

function notInstalled(name: string, installed: string[], flags: Flags): NodemendError {
  const other = flags.systemd ? 'For a cron line, leave out --systemd.' : 'For a timer, add --systemd.'
  return new NodemendError('usage', `No ${flags.systemd ? 'timer' : 'cron line'} is installed for ${name}.`, {
    hint: installed.length > 0 ? `Give --name one of: ${installed.join(', ')}.` : other,
  })
}
