import t from 'tap'
import { loadCases } from './cases.ts'
import { compareWithAnsible } from './compare.ts'

// Words on the command line choose cases, when this file is run by itself.
const chosen = process.argv.slice(2)

t.jobs = 2
for (const testCase of loadCases()) {
  if (testCase.real_host || (chosen.length > 0 && !chosen.includes(testCase.name))) continue
  t.test(testCase.name, (t) => compareWithAnsible(t, testCase))
}
