import { readFileSync } from 'node:fs'
import t from 'tap'
import { parseExtraVars } from '#controller/inventory/extra-vars.ts'
import { loadInventory } from '#controller/inventory/index.ts'
import { graphInventory, listInventory } from '#controller/inventory/listing.ts'
import { isError } from '#lib/errors.ts'
import { enterDirectoryWith } from '../files/scratch.ts'
import { CASES } from './cases.ts'

const { answers } = JSON.parse(readFileSync(new URL('fixtures/answers.json', import.meta.url), 'utf8'))

for (const [name, question] of Object.entries(CASES)) {
  const { files, sources = ['hosts'], playbookDir, extraVars, patterns = [], limits = [] } = question
  t.test(`agrees with Ansible: ${name}`, async (t) => {
    const { list, graph, hosts } = answers[name]
    enterDirectoryWith(files)
    const inventory = loadInventory(sources, { playbookDir })
    if (extraVars) t.strictSame(parseExtraVars(extraVars), list._meta.hostvars.h)
    else t.strictSame(listInventory(inventory), list)
    t.equal(graphInventory(inventory), graph)
    for (const pattern of patterns) t.equal(selected(loadInventory(sources), pattern), hosts[pattern], pattern)
    for (const limit of limits) {
      const allowed = inventory.select(limit)
      const limited = inventory.select('all').filter((host) => allowed.includes(host))
      t.equal(limited.join(' '), hosts[limit], limit)
    }
  })
}

function selected(inventory, pattern) {
  try {
    return inventory.select(pattern).join(' ')
  } catch (error) {
    // `ansible --list-hosts` shows a malformed pattern as matching nothing.
    if (isError(error, 'no-hosts')) return ''
    throw error
  }
}
