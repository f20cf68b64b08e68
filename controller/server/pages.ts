import { STATUS_WORDS, type Verdict } from '../drift/model.ts'
import { readHistory } from '../drift/store.ts'
import { renderPage } from '../report/html.ts'
import { runRow, runView } from '../report/views/run.ts'
import { timelineView } from '../report/views/timeline.ts'
import { verdictView } from '../report/views/verdict.ts'
import { readEvents, type RunRecord } from '../run/history.ts'
import { latestVerdicts, pageOfRuns, type RunQuery } from './stored.ts'

const RECENT_RUNS = 6
const KIND_LABELS = { all: 'All', runs: 'Runs', checks: 'Drift checks' }

/** One watch, by default the one in the worst state. */
export function overviewPage(chosen?: Verdict): string {
  const { verdicts, faults } = latestVerdicts()
  const verdict = chosen ?? verdicts[0]
  const tabs = verdicts.map(({ watch, status }) => ({ watch, status, current: watch === verdict?.watch }))
  return renderPage('overview', {
    title: verdict ? `${STATUS_WORDS[verdict.status]} · ${verdict.title}` : 'Overview',
    served: true,
    onOverview: true,
    faults,
    tabs: tabs.length > 1 ? tabs : [],
    verdict: verdict && verdictView(verdict),
    timeline: verdict && timelineView(readHistory(verdict.watch)),
    runs: pageOfRuns({ kind: 'runs', limit: RECENT_RUNS }).runs.map(runRow),
  })
}

export function runsPage(query: RunQuery): string {
  const { kind = 'all' } = query
  const { runs, total, next } = pageOfRuns(query)
  const tabs = Object.entries(KIND_LABELS).map(([name, label]) => ({ name, label, current: name === kind }))
  const view = { runs: runs.map(runRow), total: total.toLocaleString('en'), next, kind, tabs }
  return renderPage('runs', { title: 'Runs', served: true, onRuns: true, ...view })
}

export function runPage(record: RunRecord): string {
  return renderPage('run', { ...runView(readEvents(record.id), record), served: true, onRuns: true })
}
