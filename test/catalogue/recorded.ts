// The part of the catalogue that needs no lab.
import t from 'tap'
import { judge as diagnose } from '#controller/doctor/judge.ts'
import { CHECKS } from '../support/sample-facts.ts'
import { NAMES, readFault } from './faults.ts'
import { judge, missesOf } from './judge.ts'
import { bundleWith } from './on-bundle.ts'

const faults = NAMES.map(readFault)

t.test("each fault's cause is a check, and its repair is one that this check may print", async (t) => {
  const isSound = ({ cause, repair }) => {
    const check = CHECKS.find(({ id }) => id === cause.check)
    return check && (!repair || repair === 'exec' || check.repairs?.[repair])
  }
  t.same(
    faults.filter(({ parts }) => !parts.every(isSound)).map(({ name }) => name),
    [],
  )
})

t.test('the faults on a recorded bundle', async (t) => {
  t.same(diagnose(bundleWith([]).recording, CHECKS).findings, [], 'as recorded, it is healthy')
  for (const { name, parts } of faults.filter(({ lab }) => !lab))
    t.same(missesOf(judge(parts, diagnose(bundleWith(parts).recording, CHECKS).findings)), [], name)
})
