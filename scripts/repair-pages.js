// Fills in the table under "## Variables" in the page of each bundled repair, from what its playbook declares.
import { readFileSync } from 'node:fs'
import { packagePath } from '#controller/model/paths.ts'
import { declaredVariables } from '#controller/playbook/argument-specs.ts'
import { variableFacts } from '#controller/playbook/describe.ts'
import { bundledPlaybooks, loadPlaybook } from '#controller/playbook/index.ts'

const NOTE = '<!-- `npm run docs` makes this table from the argument specs of the playbook and its roles. -->'
const SECTION = /^## Variables\n+(?:<!--.*\n\n)?(?:\|.*\n)*/m

/** Each page's text, by its path in docs/. `table` makes Markdown of a header and rows. */
export function repairPages(table) {
  const pages = bundledPlaybooks().map(({ name, path }) => {
    const file = `repairs/${name}.md`
    const page = readFileSync(packagePath('docs', file), 'utf8')
    if (!SECTION.test(page)) throw new Error(`docs/${file} needs the heading "## Variables"`)
    const rows = declaredVariables(loadPlaybook(path)).map((each) => [
      `\`${each.name}\``,
      variableFacts(each),
      each.about,
    ])
    return [
      file,
      page.replace(SECTION, () => `## Variables\n\n${NOTE}\n\n${table(['Variable', 'Takes', 'Meaning'], rows)}\n\n`),
    ]
  })
  return Object.fromEntries(pages)
}
