// Writes the references that are made from the code: node --import=tsx scripts/docs.js
import { readFileSync, writeFileSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { format, resolveConfig } from 'prettier'
import { CHECKS } from '../controller/doctor/checks/index.ts'
import { causesOf, KNOWN_ERRORS } from '../controller/doctor/explain.ts'
import { packagePath } from '../controller/paths.ts'
import { CALLABLE_GROUPS } from '../controller/playbook/call.ts'
import { argumentFacts, moduleFacts } from '../controller/playbook/describe.ts'
import { ERRORS } from '../protocol/errors.ts'
import { playbookSchema } from './playbook-schema.js'

const GENERATED = '<!-- Made from the code by `node --import=tsx scripts/docs.js`. Do not edit. -->'

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  for (const [path, text] of await generatedDocs()) writeFileSync(path, text)
}

/** Each file's path and what it should hold. */
export function generatedDocs() {
  const docs = {
    'modules.md': modulesPage(),
    'errors.md': errorsPage(),
    'doctor.md': doctorPage(),
    'symptoms.md': symptomsPage(),
    'playbook.schema.json': JSON.stringify(playbookSchema()),
  }
  return Promise.all(
    Object.entries(docs).map(async ([name, text]) => {
      const filepath = packagePath('docs', name)
      return [filepath, await format(text, { ...(await resolveConfig(filepath)), filepath })]
    }),
  )
}

function modulesPage() {
  const groups = Object.entries(CALLABLE_GROUPS).filter(([, specs]) => specs.length > 0)
  const links = (specs) => specs.map(({ name }) => `[${name}](#${name})`).join(', ')
  return page(
    '# Modules',
    '`nodemend modules NAME` prints any of these. [Writing playbooks](playbooks.md) shows how a task calls one.',
    table(
      ['Group', 'Modules'],
      groups.map(([title, specs]) => [title, links(specs)]),
    ),
    ...groups.flatMap(([title, specs]) => [`## ${title}`, ...specs.flatMap(moduleSection)]),
  )
}

function moduleSection(spec) {
  const args = Object.entries(spec.args).map(([name, arg]) => [`\`${name}\``, argumentFacts(arg), arg.about])
  const returns = Object.entries(spec.returns ?? {}).map(([name, about]) => [`\`${name}\``, about])
  return [
    `### ${spec.name}`,
    [spec.about, ...moduleFacts(spec)].join(' '),
    table(['Argument', 'Takes', 'Meaning'], args),
    table(['Returns', 'Meaning'], returns),
  ]
}

function errorsPage() {
  const rows = Object.entries(ERRORS).map(([code, [exit, meaning]]) => [`\`${code}\``, String(exit), meaning])
  return page(
    '# Errors',
    'Every error has one of these codes, which `--json` gives as `error.code`. The status is that of a command that the error ends; [the command line](cli.md#exit-status) says which wins when hosts differ.',
    table(['Code', 'Exit status', 'Meaning'], rows),
  )
}

/** Only its last section is made here. */
function doctorPage() {
  const heading = '## Checks'
  const [written] = readFileSync(packagePath('docs', 'doctor.md'), 'utf8').split(`\n${heading}\n`)
  const links = (repairs) => repairs.map((name) => `[${name}](repairs/${name}.md)`).join(', ')
  const rows = Object.entries(CHECKS).map(([id, { finds, repairs }]) => [`\`${id}\``, finds, links(repairs)])
  return `${written}\n${page(heading, table(['Id', 'Finds', 'Repairs'], rows))}`
}

function symptomsPage() {
  const commandOf = (id) => {
    // Of etcd's faults, a repair mends only the old peer URL.
    const [repair] = id === 'etcd-members' ? [] : CHECKS[id].repairs
    return repair ? `[\`nodemend run ${repair}\`](repairs/${repair}.md)` : 'as doctor advises'
  }
  return page(
    '# From an error to its cause',
    'One error can have several causes; the likeliest is first. `nodemend doctor -i hosts.ini --explain "ERROR"` [finds out which](doctor.md) it is, and prints the command with its hosts and variables.',
    ...KNOWN_ERRORS.flatMap((error) => [
      `## \`${error.sample}\``,
      table(
        ['Cause', 'Check', 'Mended by'],
        causesOf([error]).map(([id, cause]) => [cause, `\`${id}\``, commandOf(id)]),
      ),
    ]),
  )
}

function page(title, ...parts) {
  return [title, GENERATED, ...parts].filter(Boolean).join('\n\n')
}

function table(header, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|').replaceAll('\n', ' ')).join(' | ')} |`
  return rows.length === 0 ? '' : [header, header.map(() => '---'), ...rows].map(line).join('\n')
}
