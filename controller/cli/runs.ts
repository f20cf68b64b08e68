import { duration } from '#lib/words.ts'
import { printJson } from '../report/json.ts'
import { withoutStaleOffers } from '../report/model/attempts.ts'
import { storedEnding } from '../report/model/ending.ts'
import { Screen } from '../report/screen.ts'
import { TerminalReport } from '../report/terminal.ts'
import { dim, styled, table, type Span, type Style } from '../report/text.ts'
import { findRun, listRuns, readEvents, type RunRecord } from '../store/history.ts'

const WIDEST_COMMAND = 60

const STATUS_STYLES: Record<RunRecord['status'], Style> = {
  running: 'cyan',
  'broken-off': 'yellow',
  ok: 'green',
  failed: 'red',
}

export function runs(id: string | undefined, { json }: { json?: boolean }): void {
  if (id !== undefined) return showRun(findRun(id, 'show'), json)
  const { records, faults } = listRuns()
  for (const { place, message } of faults) {
    const warning = `${place?.file ?? 'a run'} is not listed: ${message}`
    if (json) printJson({ type: 'warning', message: warning })
    else new Screen().printToStderr([[styled('yellow', 'warning '), warning]])
  }
  if (json) return records.forEach((record) => printJson({ type: 'stored-run', ...record }))
  const header = ['RUN', 'STARTED', 'WHAT', 'HOSTS', 'TOOK', 'STATUS', 'OUTCOME'].map(dim)
  const rows = records.map((record) => rowOf(record, WIDEST_COMMAND))
  new Screen().print(rows.length > 0 ? table([header, ...rows]) : [['No run is stored yet.']])
}

function showRun(record: RunRecord, json: boolean | undefined): void {
  const events = readEvents(record.id)
  if (json) return events.forEach((event) => printJson(event))
  // These errors are history, not this command's own, so they go to stdout too.
  const screen = new Screen(process.stdout, process.stdout)
  screen.print([...table([rowOf(record)]), []])
  const report = new TerminalReport(screen, 0)
  for (const event of withoutStaleOffers(events, record)) report.emit(event)
  report.close()
}

function shorten(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, width - 1)}…` : text
}

function rowOf(record: RunRecord, width = Infinity): Span[] {
  const { id, started, ended, hosts, status, rollbackOf, playbook, adHoc } = record
  return [
    id,
    new Date(started).toLocaleString('sv', { dateStyle: 'short', timeStyle: 'short' }),
    rollbackOf ? `rollback of ${rollbackOf}` : adHoc ? `exec ${shorten(adHoc, width)}` : playbook.name,
    String(hosts.length),
    ended ? duration(Date.parse(ended) - Date.parse(started)) : '-',
    styled(STATUS_STYLES[status], status),
    outcomeOf(record),
  ]
}

function outcomeOf(record: RunRecord): Span {
  const { words, tone } = storedEnding(record)
  return styled(tone, `${words.toLowerCase()}${record.rolledBackBy ? ` (${record.rolledBackBy})` : ''}`)
}
