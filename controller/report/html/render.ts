import { readdirSync, readFileSync } from 'node:fs'
import { basename } from 'node:path'
import Handlebars from 'handlebars'
import { packagePath } from '../../model/paths.ts'
import { renderLine } from '../text.ts'

/** A page runs no script and loads nothing, whatever a host manages to put in it. */
export const CONTENT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'"

const FOLDER = 'controller/report/pages'

const pages = Handlebars.create()
const compiled = new Map<string, HandlebarsTemplateDelegate>()

/** `root` leads from a served page to the overview. A file has none, and so no links. */
export function renderPage(name: 'overview' | 'runs' | 'run' | 'error', view: object, root?: string): string {
  if (compiled.size === 0) {
    for (const file of readdirSync(packagePath(FOLDER, 'parts')))
      pages.registerPartial(basename(file, '.hbs'), templateOf(`parts/${file}`))
  }
  const html = templateOf(`${name}.hbs`)({ ...view, root, style: readPage('style.css'), policy: CONTENT_POLICY })
  // Handlebars has escaped the markup. This spells out control characters, and those that would reorder the text.
  return html.replace(/[^\n]+/g, (line) => renderLine([line], false))
}

function templateOf(file: string): HandlebarsTemplateDelegate {
  if (!compiled.has(file)) compiled.set(file, pages.compile(readPage(file), { preventIndent: true }))
  return compiled.get(file)!
}

function readPage(file: string): string {
  return readFileSync(packagePath(FOLDER, file), 'utf8')
}
