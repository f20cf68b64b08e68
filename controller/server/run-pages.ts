import { renderPage } from '../report/html/render.ts'
import { runRow, runView } from '../report/html/run.ts'
import { OUTCOMES } from '../report/model/ending.ts'
import { readEvents, type RunRecord } from '../store/history.ts'
import { collectErrors, pageOfRuns, type RunQuery } from './stored.ts'

/** The first choice of each is the default. */
const FILTERS = {
  kind: { all: 'All', runs: 'Runs', checks: 'Drift checks' },
  outcome: { any: 'Any outcome', ...OUTCOMES },
}

export function runsPage(root: string, query: RunQuery): string {
  const { kind = 'all', outcome = 'any', limit } = query
  const chosen: Record<string, string> = { kind, outcome, ...(limit && { limit: String(limit) }) }
  const queryWith = (change: Record<string, string>) => new URLSearchParams({ ...chosen, ...change }).toString()
  const filters = Object.entries(FILTERS).map(([name, labels]) =>
    Object.entries(labels).map(([value, label]) => {
      return { label, query: queryWith({ [name]: value }), current: chosen[name] === value }
    }),
  )
  const { runs, total, next, faults } = pageOfRuns(query)
  const list = { runs: runs.map(runRow), total: total.toLocaleString('en'), older: next && queryWith({ before: next }) }
  return renderPage('runs', { title: 'Runs', onRuns: true, ...list, filters, faults }, root)
}

export function runPage(root: string, record: RunRecord): string {
  const faults: string[] = []
  const events = collectErrors(faults, () => readEvents(record.id))
  const damage = faults.map((message) => ({ type: 'error', error: { code: 'unreadable-file', message } }) as const)
  return renderPage('run', { ...runView(events ?? damage, record), onRuns: true }, root)
}
