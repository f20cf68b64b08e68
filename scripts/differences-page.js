// The manual's list of the differences that the comparison with Ansible excuses.
import { loadDifferences } from '../test/ansible/differences.ts'

const SECTIONS = {
  language: 'The run',
  system: 'Commands and services',
  files: 'Files',
  packages: 'Packages',
  accounts: 'Accounts',
  settings: "The host's settings",
  python: 'Modules that are not native',
}

export function differencesPage(page, table) {
  const differences = loadDifferences()
  const unlisted = differences.find(({ section }) => !SECTIONS[section])
  if (unlisted) throw new Error(`Give ${unlisted.section}.yml a title in ${import.meta.url}.`)
  const rowsOf = (name) =>
    differences
      .filter(({ section }) => section === name)
      .map(({ about, difference, reason }) => [about, difference, reason])
  return page(
    '# Differences from Ansible',
    'Each of these is deliberate. [Coming from Ansible](ansible.md) has the ones that you will notice first, and those of [inventories](inventory.md#differences-from-ansible) and [templates](templates.md#differences-from-ansible) are on their own pages.',
    ...Object.entries(SECTIONS).flatMap(([name, title]) => [
      `## ${title}`,
      table(['In', 'What nodemend does', 'Why'], rowsOf(name)),
    ]),
  )
}
