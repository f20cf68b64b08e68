import { readFileSync } from 'node:fs'
import t from 'tap'
import { loadCases } from './cases.ts'
import { compareWithAnsible, loadDifferences } from './compare.ts'

// Words on the command line choose cases, when this file is run by itself.
const chosen = process.argv.slice(2)

t.test('docs/ansible.md lists every deliberate difference', async (t) => {
  const page = readFileSync(new URL('../../docs/ansible.md', import.meta.url), 'utf8')
  const missing = loadDifferences().filter(({ difference }) => !page.includes(difference))
  t.same(missing, [])
})

t.jobs = 2
for (const testCase of loadCases()) {
  if (testCase.real_host || (chosen.length > 0 && !chosen.includes(testCase.name))) continue
  t.test(testCase.name, (t) => compareWithAnsible(t, testCase))
}
