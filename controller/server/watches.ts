// The latest result of each drift check, and how far it still holds.
import { groupBy } from '#lib/data.ts'
import { messageWithPlace } from '#lib/errors.ts'
import { readVerdict, watchNames } from '../drift/store.ts'
import { STATUSES, type DriftReport } from '../model/drift.ts'
import { readableRun } from '../store/history.ts'

/** Longer than any schedule's interval. */
const OUT_OF_DATE_AFTER = 25 * 3_600_000

export interface Watch {
  verdict: DriftReport
  /** Watches with the same inventory look at the same cluster. */
  inventory: string
  isOutOfDate: boolean
  /** A later check that has made the same checks on some of its hosts, or on all, as after one with `--limit`. */
  later?: { verdict: DriftReport; hosts: string[] }
  isSuperseded: boolean
}

/** The worst first, but those that no longer hold come last. One that cannot be read does not hide the others. */
export function readWatches(): { watches: Watch[]; faults: string[]; unreadable: string[] } {
  const faults: string[] = []
  const unreadable: string[] = []
  const verdicts = watchNames().flatMap((name) => {
    try {
      return readVerdict(name) ?? []
    } catch (error) {
      faults.push(`${name}: ${messageWithPlace(error)}`)
      unreadable.push(name)
      return []
    }
  })
  const newestFirst = verdicts.sort((a, b) => b.time.localeCompare(a.time)).map(withSettings)
  const watches = newestFirst.map(({ verdict, inventory, subject }): Watch => {
    const later = newestFirst
      .filter((other) => other.subject === subject && other.verdict.time > verdict.time)
      .map((other) => ({ verdict: other.verdict, hosts: hostsCheckedAgain(verdict, other.verdict) }))
      .filter(({ hosts }) => hosts.length > 0)
      .sort((a, b) => b.hosts.length - a.hosts.length)[0]
    const isOutOfDate = Date.now() - Date.parse(verdict.time) > OUT_OF_DATE_AFTER
    return { verdict, inventory, isOutOfDate, later, isSuperseded: later?.hosts.length === verdict.hosts.length }
  })
  return { watches: watches.sort((a, b) => rankOf(a) - rankOf(b)), faults, unreadable }
}

/** Each host's certificates, as the latest check that has read them saw them. */
export function latestCertificates(watches: Watch[]) {
  const all = watches
    .toSorted((a, b) => b.verdict.time.localeCompare(a.verdict.time))
    .flatMap((watch) => watch.verdict.certificates.map((certificate) => ({ watch, certificate })))
  return groupBy(all, ({ watch, certificate }) => `${watch.inventory} ${certificate.host}`).flatMap((own) =>
    own.filter(({ watch }) => watch === own[0]!.watch),
  )
}

/** Only the run's record has the whole path of the inventory. A check whose record is gone is compared with no other. */
function withSettings(verdict: DriftReport) {
  const { inventory = [verdict.watch], tags, skipTags, extraVars } = readableRun(verdict.run)?.settings ?? {}
  return { verdict, inventory: inventory.join(), subject: JSON.stringify([inventory, tags, skipTags, extraVars]) }
}

function hostsCheckedAgain(earlier: DriftReport, later: DriftReport): string[] {
  const covered = new Map(later.checks.map(({ name, hosts }) => [name, new Set(hosts)]))
  if (!earlier.checks.every(({ name }) => covered.has(name))) return []
  const missed = new Set([
    ...earlier.checks.flatMap(({ name, hosts }) => hosts.filter((host) => !covered.get(name)!.has(host))),
    ...later.issues.filter(({ blinding }) => blinding).map(({ host }) => host),
  ])
  return earlier.hosts.filter((host) => later.hosts.includes(host) && !missed.has(host))
}

function rankOf({ verdict, isOutOfDate, isSuperseded }: Watch): number {
  if (isSuperseded) return STATUSES.length + 1
  return isOutOfDate ? STATUSES.length : STATUSES.indexOf(verdict.status)
}
