import { STATUS_WORDS, type DriftReport } from '../model/drift.ts'
import { renderPage } from '../report/html/render.ts'
import { runRow, runView } from '../report/html/run.ts'
import { timelineView } from '../report/html/timeline.ts'
import { verdictView } from '../report/html/verdict.ts'
import { readEvents, type RunRecord } from '../store/history.ts'
import { collectErrors, latestVerdicts, pageOfRuns, readDriftHistory, type RunQuery } from './stored.ts'

const RECENT_RUNS = 6
const KIND_LABELS = { all: 'All', runs: 'Runs', checks: 'Drift checks' }

/** One watch, by default the one in the worst state. */
export function overviewPage(chosen?: DriftReport): string {
  const { verdicts, faults } = latestVerdicts()
  const verdict = chosen ?? verdicts[0]
  const tabs = verdicts.map(({ watch, status }) => ({ watch, status, current: watch === verdict?.watch }))
  const past = verdict && readDriftHistory(verdict.watch)
  const recent = pageOfRuns({ kind: 'runs', limit: RECENT_RUNS })
  return renderPage('overview', {
    title: verdict ? `${STATUS_WORDS[verdict.status]} · ${verdict.title}` : 'Overview',
    served: true,
    onOverview: true,
    faults: [...faults, ...(past?.faults ?? []), ...recent.faults],
    tabs: tabs.length > 1 ? tabs : [],
    verdict: verdict && verdictView(verdict),
    timeline: past && timelineView(past.history),
    runs: recent.runs.map(runRow),
  })
}

export function runsPage(query: RunQuery): string {
  const { kind = 'all' } = query
  const { runs, total, next, faults } = pageOfRuns(query)
  const tabs = Object.entries(KIND_LABELS).map(([name, label]) => ({ name, label, current: name === kind }))
  const view = { runs: runs.map(runRow), total: total.toLocaleString('en'), next, kind, tabs, faults }
  return renderPage('runs', { title: 'Runs', served: true, onRuns: true, ...view })
}

export function runPage(record: RunRecord): string {
  const faults: string[] = []
  const events = collectErrors(faults, () => readEvents(record.id))
  const damage = faults.map((message) => ({ type: 'error', error: { code: 'unreadable-file', message } }) as const)
  return renderPage('run', { ...runView(events ?? damage, record), served: true, onRuns: true })
}
