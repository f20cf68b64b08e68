// The differential cases that want a renewed host. See test/ansible/README.md.
import { parseArgs } from 'node:util'
import t from 'tap'
import { chooseCases } from '../ansible/cases.ts'
import { compareWithAnsible } from '../ansible/compare.ts'
import { siteOn } from '../ansible/lab-site.ts'
import { ensureFleet } from '../lab/lab.ts'

const { values, positionals } = parseArgs({ options: { on: { type: 'string' } }, allowPositionals: true })

t.setTimeout(1_800_000)
if (!values.on) await ensureFleet(1)
for (const testCase of chooseCases(positionals, ({ packages }) => packages))
  await t.test(testCase.name, async (t) => compareWithAnsible(t, testCase, await siteOn(values.on ?? 'h1', testCase)))
