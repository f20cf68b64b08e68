import { listSome } from '#lib/words.ts'
import { isSevere } from '../model/drift.ts'
import { certificatesView } from '../report/html/certificates.ts'
import { timeView } from '../report/html/parts.ts'
import { renderPage } from '../report/html/render.ts'
import { runRow } from '../report/html/run.ts'
import { timelineView } from '../report/html/timeline.ts'
import { verdictView } from '../report/html/verdict.ts'
import { driftEnding, type Ending } from '../report/model/ending.ts'
import { pageOfRuns, readDriftHistory } from './stored.ts'
import { latestCertificates, readWatches, type Watch } from './watches.ts'

const RECENT_RUNS = 6
/** The end of a name that nodemend has made up, which tells a person nothing. */
const MADE_UP = /-[\da-f]{6}$/

/** One watch, by default the one in the worst state. */
export function overviewPage(root: string, name?: string): string {
  const { watches, faults } = readWatches()
  const shown = watches.find(({ verdict }) => verdict.watch === name) ?? watches[0]
  const past = shown && readDriftHistory(shown.verdict.watch)
  const recent = pageOfRuns({ kind: 'runs', limit: RECENT_RUNS })
  const tabs = watches.map((watch) => {
    return { name: watch.verdict.watch, label: labelOf(watch, watches), ...standingOf(watch), current: watch === shown }
  })
  const view = {
    title: 'Overview',
    ...(shown && watchView(shown)),
    onOverview: true,
    faults: [...faults, ...(past?.faults ?? []), ...recent.faults],
    tabs: tabs.length > 1 && tabs,
    timeline: past && timelineView(past.history),
    certificates: allCertificatesView(watches, shown),
    runs: recent.runs.map(runRow),
  }
  return renderPage('overview', view, root)
}

function watchView(watch: Watch) {
  const { verdict, later, isOutOfDate, isSuperseded } = watch
  const isCurrent = !isOutOfDate && !isSuperseded
  const { headline, ...view } = verdictView(verdict, isCurrent)
  const standing = standingOf(watch)
  const then = `${headline.time.ago}: ${[headline.words, headline.facts].filter(Boolean).join(', ')}`
  return {
    ...view,
    title: `${standing.words} · ${verdict.title}`,
    headline: isCurrent ? headline : { ...headline, ...standing, facts: then, hosts: `${headline.hosts} then` },
    isOutOfDate: isOutOfDate && !isSuperseded,
    later: later && {
      name: later.verdict.watch,
      hosts: listSome(later.hosts),
      words: driftEnding(later.verdict.status).words,
      time: timeView(later.verdict.time),
    },
  }
}

function standingOf({ verdict, isOutOfDate, isSuperseded }: Watch): Ending {
  if (isSuperseded) return { words: 'Superseded', tone: 'dim' }
  return isOutOfDate ? { words: 'Out of date', tone: 'yellow' } : driftEnding(verdict.status, isSevere(verdict))
}

function labelOf({ verdict: { watch, title } }: Watch, all: Watch[]): string {
  if (!MADE_UP.test(watch)) return watch
  return all.filter(({ verdict }) => verdict.title === title).length > 1 ? `${title} (${watch})` : title
}

/** A certificate says which check has seen it, if that was of another cluster or long ago. */
function allCertificatesView(watches: Watch[], shown: Watch | undefined) {
  const sourceOf = (watch: Watch) =>
    watch.isOutOfDate || watch.inventory !== shown?.inventory
      ? `seen by ${labelOf(watch, watches)}, ${timeView(watch.verdict.time).ago}`
      : undefined
  const sources = new Map(watches.map((watch) => [watch, sourceOf(watch)]))
  return certificatesView(
    latestCertificates(watches).map(({ watch, certificate }) => ({ ...certificate, source: sources.get(watch) })),
  )
}
