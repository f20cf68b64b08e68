// Writes the references that are made from the code: node --import=tsx scripts/docs.js
import '#bin/register.ts'
import { writeFileSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { format, resolveConfig } from 'prettier'
import { knownErrors } from '#controller/doctor/explain.ts'
import { loadChecks } from '#controller/doctor/registry.ts'
import { packagePath } from '#controller/model/paths.ts'
import { argumentFacts, moduleFacts } from '#controller/playbook/describe.ts'
import { MODULES } from '#controller/playbook/modules.ts'
import { groupBy } from '#lib/data.ts'
import { ERRORS } from '#lib/errors.ts'
import { differencesPage } from './differences-page.js'
import { playbookSchema } from './playbook-schema.js'
import { repairPages } from './repair-pages.js'

const GENERATED = '<!-- Made from the code by `node --import=tsx scripts/docs.js`. Do not edit. -->'

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  for (const [path, text] of await generatedDocs()) writeFileSync(path, text)
}

/** Each file's path and what it should hold. */
export async function generatedDocs() {
  const checks = await loadChecks()
  const docs = {
    'modules.md': modulesPage(),
    'ansible-differences.md': differencesPage(page, table),
    'errors.md': errorsPage(),
    'checks.md': checksPage(checks),
    'symptoms.md': symptomsPage(checks),
    'playbook.schema.json': JSON.stringify(playbookSchema()),
    ...repairPages(table),
  }
  return Promise.all(
    Object.entries(docs).map(async ([name, text]) => {
      const filepath = packagePath('docs', name)
      return [filepath, await format(text, { ...(await resolveConfig(filepath)), filepath })]
    }),
  )
}

function modulesPage() {
  const groups = groupBy(MODULES, ({ group }) => group).map((modules) => [modules[0].group, modules])
  const links = (modules) => modules.map(({ spec: { name } }) => `[${name}](#${name})`).join(', ')
  return page(
    '# Modules',
    'A module is what a task calls to read or change something. To call one directly, without a playbook, use `exec`:',
    "```sh\nnodemend exec workers -i hosts.ini -b -m systemd -a 'name=kubelet state=restarted' --check\n```",
    '`nodemend modules NAME` prints any entry of this page in the terminal. [Writing playbooks](playbooks.md#calling-a-module) shows how a task calls a module.',
    table(
      ['Group', 'Modules'],
      groups.map(([title, modules]) => [title, links(modules)]),
    ),
    ...groups.flatMap(([title, modules]) => [`## ${title}`, ...modules.flatMap(moduleSection)]),
  )
}

function moduleSection({ spec, examples }) {
  const args = Object.entries(spec.args).map(([name, arg]) => [`\`${name}\``, argumentFacts(arg), arg.about])
  const returns = Object.entries(spec.returns ?? {}).map(([name, about]) => [`\`${name}\``, about])
  return [
    `### ${spec.name}`,
    [spec.about, ...moduleFacts(spec)].join(' '),
    examples ? `\`\`\`yaml\n${examples}\`\`\`` : '',
    table(['Argument', 'Takes', 'Meaning'], args),
    table(['Returns', 'Meaning'], returns),
  ]
}

function errorsPage() {
  const rows = Object.entries(ERRORS).map(([code, [exit, meaning]]) => [`\`${code}\``, String(exit), meaning])
  return page(
    '# Errors',
    'This page lists the errors of nodemend itself. For an error from kubectl, kubelet or etcd, see [the symptoms](symptoms.md).',
    '```\nerror [no-hosts] No host or group is named `cp01`.\n  → Did you mean `cp1`?\n```',
    'The line after `→` says what to do next. The word in brackets is the code, which `--json` gives as `error.code` for failed tasks too. There is more help for [SSH and sudo errors](ssh.md#if-you-cannot-get-in), [a locked host](safety.md#locks), [a command in doubt](safety.md#a-command-in-doubt) and [a refused rollback](safety.md#if-a-rollback-is-refused).',
    table(['Code', 'Exit status', 'Meaning'], rows),
    'The exit status applies when the error ends the command. If hosts fail in different ways, [a fixed order](cli.md#exit-status) decides.',
  )
}

/** Only its last section is made here. */
function checksPage(checks) {
  const links = (repairs) => new Intl.ListFormat('en-GB').format(repairs.map((name) => `[${name}](repairs/${name}.md)`))
  const item = ({ id, finds, repairs = {} }) =>
    `- ${checkLink(id)} finds ${finds}.${Object.keys(repairs).length > 0 ? ` It can print ${links(Object.keys(repairs))}.` : ''}`
  return page(
    "# doctor's checks",
    `[doctor](doctor.md) makes these ${checks.length} checks. Causes stand before their effects, so a finding is listed under an earlier one that explains it. Each id links to the check's own page, and can be given to \`--only\` and \`--skip\`.`,
    checks.map(item).join('\n'),
  )
}

function symptomsPage(checks) {
  return page(
    '# From an error to its cause',
    'Search this page for the error that you see. Your addresses and names will differ from those in the headings. An error can have several causes, and the likeliest is listed first. Each cause links to a page that says how to repair it.',
    'To find out which cause you have, give the error to [doctor](doctor.md). It changes nothing, and prints the repair command with your hosts filled in:',
    "```sh\nnodemend doctor -i hosts.ini --explain 'dial tcp 10.96.0.1:443: i/o timeout'\n```",
    'If your error is not here, run `nodemend doctor -i hosts.ini`, which makes every check.',
    ...knownErrors(checks).flatMap((error) => [
      `## \`${error.sample}\``,
      table(
        ['Cause', 'Check'],
        error.causes.map(({ check, cause }) => [cause, checkLink(check)]),
      ),
    ]),
  )
}

function checkLink(id) {
  return `[\`${id}\`](../checks/${id}/README.md)`
}

function page(title, ...parts) {
  return [title, GENERATED, ...parts].filter(Boolean).join('\n\n')
}

function table(header, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|').replaceAll('\n', ' ')).join(' | ')} |`
  return rows.length === 0 ? '' : [header, header.map(() => '---'), ...rows].map(line).join('\n')
}
