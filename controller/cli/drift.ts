import { badUsage, messageOf, NodemendError } from '#lib/errors.ts'
import { listKnownBackups } from '../backups/folders.ts'
import { registerOwnChecks } from '../doctor/registry.ts'
import { checkDrift } from '../drift/check.ts'
import { announceChanges } from '../drift/issue-changes.ts'
import { recordBaselines } from '../drift/record.ts'
import type { Warn } from '../drift/store.ts'
import { loadSubjects } from '../drift/subjects.ts'
import { loadInventory } from '../inventory/index.ts'
import { EXIT_STATUS, type DriftReport } from '../model/drift.ts'
import type { UserIO } from '../model/options.ts'
import { backupMetricsText, metricsText } from '../report/metrics.ts'
import { payloadOf, post, webhookOf } from '../report/notify.ts'
import { outputFile } from '../report/output-file.ts'
import { QuietFilter } from '../report/quiet-filter.ts'
import { DEFAULT_DEADLINE, type DriftFlags } from './drift-flags.ts'
import { repeatedFlags } from './repeated-flags.ts'
import { noInventory, readSettings } from './settings.ts'
import { withUserIO } from './user-io.ts'

export function drift(names: string[], flags: DriftFlags & { record?: boolean }): Promise<number> {
  const deadline = Date.now() + (flags.deadline ?? DEFAULT_DEADLINE) * 1000
  const quietFilter = new QuietFilter({
    brief: !flags.json && !flags.verbose,
    quiet: Boolean(flags.quiet || flags.onlyNews),
  })
  const work = async (outer: UserIO) => {
    const io = { ...outer, ask: undefined }
    const { settings: given, config } = await readSettings(flags, io)
    const settings = { ...given, check: true, diff: true, deadline }
    if (settings.inventory.length === 0 && names.length === 0) throw noInventory()
    if (flags.record) {
      if (names.length > 0) throw recordsNoPlaybook()
      const status = await recordBaselines({ inventory: loadInventory(settings.inventory), settings, io })
      quietFilter.end({ show: status !== 0 })
      return status
    }
    const { webhooks, writeMetrics } = openOutputs(flags)
    await registerOwnChecks(flags.checks)
    const repeated = repeatedFlags(flags, settings)
    const subjects = await loadSubjects({ ...flags, names, settings, config, io, repeated })
    const deliver = async (verdict: DriftReport, warn: Warn) => {
      if (flags.onlyNews) await announceChanges(verdict, 'output', () => quietFilter.end({ show: true }), warn)
      quietFilter.end({ show: !flags.onlyNews && verdict.issues.length > 0 })
      try {
        writeMetrics?.(metricsText([verdict]) + backupMetricsText(listKnownBackups(), { watch: verdict.watch }))
      } finally {
        await Promise.all(webhooks.map((webhook) => notify(webhook, verdict, warn)))
      }
    }
    return EXIT_STATUS[(await checkDrift({ ...subjects, settings, io, deliver })).status]
  }
  return withUserIO(flags, work, (printer) => quietFilter.before(printer))
}

/** Where a check's results go besides the terminal. A bad one is refused before the check. */
export function openOutputs({ notify: targets = [], metricsFile }: DriftFlags) {
  return {
    webhooks: [...new Map(targets.map(webhookOf).map((url) => [url.href, url])).values()],
    writeMetrics: metricsFile === undefined ? undefined : outputFile('--metrics-file', metricsFile, 0o644),
  }
}

async function notify(webhook: URL, verdict: DriftReport, warn: Warn): Promise<void> {
  try {
    await announceChanges(verdict, webhook.href, (news) => post(webhook, payloadOf(verdict, news)), warn)
  } catch (error) {
    warn(`${messageOf(error)}. The next check will try again.`)
  }
}

function recordsNoPlaybook(): NodemendError {
  return badUsage("--record notes the hosts' own files, and takes no playbook.", 'Leave out the one or the other.')
}
