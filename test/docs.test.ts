import { readFileSync } from 'node:fs'
import t from 'tap'
import { buildProgram } from '../controller/cli/program.ts'
import { packagePath } from '../controller/paths.ts'
import { KEYWORDS } from '../controller/playbook/keywords.ts'
import { generatedDocs } from '../scripts/docs.js'

const readDoc = (name) => readFileSync(packagePath('docs', name), 'utf8')

for (const [path, text] of await generatedDocs()) {
  t.ok(readFileSync(path, 'utf8') === text, `${path} is current; if not, run: node --import=tsx scripts/docs.js`)
}

t.test('the manual names every command and option', async (t) => {
  const namesIn = (command) => [
    command.name(),
    ...command.options.filter((option) => !option.hidden).map((option) => option.long),
    ...command.commands.flatMap(namesIn),
  ]
  const page = ['cli.md', 'doctor.md', 'drift.md'].map(readDoc).join('\n')
  t.same(
    namesIn(buildProgram()).filter((name) => !page.includes(name)),
    [],
  )
})

t.test('playbooks.md names every keyword', async (t) => {
  const page = readDoc('playbooks.md')
  t.same(
    Object.values(KEYWORDS)
      .flat()
      .filter((keyword) => !page.includes(`\`${keyword}`)),
    [],
  )
})
