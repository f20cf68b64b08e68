import { messageOf, NodemendError } from '../../protocol/errors.ts'
import { checkDrift } from '../drift/check.ts'
import { EXIT_STATUS, type Verdict } from '../drift/model.ts'
import { tellNews } from '../drift/news.ts'
import { payloadOf, post, webhookOf } from '../drift/notify.ts'
import { recordBaselines } from '../drift/record.ts'
import type { Warn } from '../drift/store.ts'
import { loadSubjects } from '../drift/subjects.ts'
import { loadInventory } from '../inventory/index.ts'
import { Hush } from '../report/hush.ts'
import { metricsText } from '../report/metrics.ts'
import { outputFile } from '../report/output-file.ts'
import type { Operator } from '../run/options.ts'
import { DEFAULT_DEADLINE, type DriftFlags } from './drift-flags.ts'
import { withOperator } from './operator.ts'
import { noInventory, readSettings } from './settings.ts'

export function drift(names: string[], flags: DriftFlags & { record?: boolean }): Promise<number> {
  const deadline = Date.now() + (flags.deadline ?? DEFAULT_DEADLINE) * 1000
  const hush = new Hush({ brief: !flags.json && !flags.verbose, quiet: Boolean(flags.quiet || flags.onlyNews) })
  const work = async (outer: Operator) => {
    const operator = { ...outer, ask: undefined }
    const { settings: given, rolesPath } = await readSettings(flags, operator)
    const settings = { ...given, check: true, diff: true, deadline }
    if (settings.inventory.length === 0 && names.length === 0) throw noInventory()
    if (flags.record) {
      if (names.length > 0) throw recordsNoPlaybook()
      const status = await recordBaselines({ inventory: loadInventory(settings.inventory), settings, operator })
      hush.end({ show: status !== 0 })
      return status
    }
    const { webhooks, writeMetrics } = outletsOf(flags)
    const subjects = loadSubjects({ ...flags, names, settings, rolesPath, operator })
    const deliver = async (verdict: Verdict, warn: Warn) => {
      if (flags.onlyNews) await tellNews(verdict, 'output', () => hush.end({ show: true }), warn)
      hush.end({ show: !flags.onlyNews && verdict.issues.length > 0 })
      try {
        writeMetrics?.(metricsText([verdict]))
      } finally {
        await Promise.all(webhooks.map((webhook) => notify(webhook, verdict, warn)))
      }
    }
    return EXIT_STATUS[(await checkDrift({ ...subjects, settings, operator, deliver })).status]
  }
  return withOperator(flags, work, (printer) => hush.before(printer))
}

/** Where a check's results go besides the terminal. A bad one is refused before the check. */
export function outletsOf({ notify: targets = [], metricsFile }: DriftFlags) {
  return {
    webhooks: [...new Map(targets.map(webhookOf).map((url) => [url.href, url])).values()],
    writeMetrics: metricsFile === undefined ? undefined : outputFile('--metrics-file', metricsFile, 0o644),
  }
}

async function notify(webhook: URL, verdict: Verdict, warn: Warn): Promise<void> {
  try {
    await tellNews(verdict, webhook.href, (news) => post(webhook, payloadOf(verdict, news)), warn)
  } catch (error) {
    warn(`${messageOf(error)}. The next check will try again.`)
  }
}

function recordsNoPlaybook(): NodemendError {
  return new NodemendError('usage', "--record notes the hosts' own files, and takes no playbook.", {
    hint: 'Leave out the one or the other.',
  })
}
