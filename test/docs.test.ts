import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import t from 'tap'
import { buildProgram } from '#controller/cli/program.ts'
import { packagePath } from '#controller/model/paths.ts'
import { KEYWORDS } from '#controller/playbook/keywords.ts'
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
      // These are the lookups, which templates.md lists.
      .filter((keyword) => !keyword.startsWith('with_'))
      .filter((keyword) => !page.includes(`\`${keyword}`)),
    [],
  )
})

t.test('every relative link and anchor in the Markdown files resolves', async (t) => {
  const root = packagePath()
  const links = markdownFiles(root).flatMap((file) =>
    [...readProse(file).matchAll(/\]\((?![a-z]+:)([^)\s]+)\)/g)].map(([, link]) => ({ file, link })),
  )
  const broken = links.filter(({ file, link }) => {
    const [path, anchor] = link.split('#')
    const target = path ? join(dirname(file), path) : file
    return !existsSync(target) || (anchor !== undefined && !readAnchors(target).includes(anchor))
  })
  t.ok(links.length > 100, 'the links are found')
  t.strictSame(
    broken.map(({ file, link }) => `${relative(root, file)}: ${link}`),
    [],
  )
})

function markdownFiles(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name.startsWith('.') || entry.name === 'node_modules') return []
    const path = join(folder, entry.name)
    if (entry.isDirectory()) return markdownFiles(path)
    return entry.name.endsWith('.md') ? [path] : []
  })
}

/** Leaves out the code blocks, in which a comment looks like a heading. */
function readProse(file) {
  return readFileSync(file, 'utf8').replace(/^ *```[^]*?^ *```/gm, '')
}

/** The anchors that GitHub makes of the file's headings. */
function readAnchors(file) {
  const headings = readProse(file).match(/(?<=^#+ ).*/gm) ?? []
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  )
}
