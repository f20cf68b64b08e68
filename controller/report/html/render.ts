import { readFileSync } from 'node:fs'
import Handlebars from 'handlebars'
import { messageOf } from '#lib/errors.ts'
import { FLEETING, type Emit, type Report, type RunEvent } from '../../model/events.ts'
import { packagePath } from '../../model/paths.ts'
import { outputFile } from '../output-file.ts'
import { renderLine } from '../text.ts'
import { runView } from './run.ts'

/** A page runs no script and loads nothing, whatever a host manages to put in it. */
export const CONTENT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'"

const PARTIALS = ['layout', 'headline', 'grid', 'issues', 'change', 'certificates', 'timeline', 'run-table']

const pages = Handlebars.create()
const compiled = new Map<string, HandlebarsTemplateDelegate>()

export function renderPage(name: 'overview' | 'runs' | 'run' | 'error', view: object): string {
  if (compiled.size === 0) for (const partial of PARTIALS) pages.registerPartial(partial, templateOf(partial))
  const html = templateOf(name)({ ...view, style: readPage('style.css'), policy: CONTENT_POLICY })
  // Handlebars has escaped the markup. This spells out control characters, and those that would reorder the text.
  return html.replace(/[^\n]+/g, (line) => renderLine([line], false))
}

/**
 * `--report`: a command's last run, as a file that needs nothing else. One that never got as far as a run leaves the
 * file as it was. A page that cannot be written costs only a warning, since the exit status tells of the hosts.
 */
export function htmlReport(path: string, emit: Emit): Report {
  const write = outputFile('--report', path, 0o600)
  let events: RunEvent[] = []
  return {
    emit(event) {
      if (event.type === 'run') events = []
      if (!FLEETING.includes(event.type)) events.push(event)
      if (event.type !== 'summary') return
      try {
        write(renderPage('run', runView(events)))
      } catch (error) {
        emit({ type: 'warning', message: `The report ${path} was not written: ${messageOf(error)}` })
      }
    },
  }
}

function templateOf(name: string): HandlebarsTemplateDelegate {
  if (!compiled.has(name)) compiled.set(name, pages.compile(readPage(`${name}.hbs`), { preventIndent: true }))
  return compiled.get(name)!
}

function readPage(file: string): string {
  return readFileSync(packagePath('controller/report/pages', file), 'utf8')
}
