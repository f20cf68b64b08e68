// A few faults of the catalogue, each also repaired a second time and rolled back. `npm run catalogue` tries them all.
import t from 'tap'
import { readFault } from '../catalogue/faults.ts'
import { missesOf } from '../catalogue/judge.ts'
import { healthyLab, tryOnLab } from '../catalogue/on-lab.ts'

for (const name of ['kubelet-unknown-crash', 'reboot-leftovers', 'kubelet-config-lost', 'scheduler-removed-gate']) {
  await t.test(name, async (t) => {
    t.same(await healthyLab('single'), [], 'doctor is silent beforehand')
    t.same(missesOf(await tryOnLab(readFault(name), { log: (text) => t.comment(text), rollback: true })), [])
  })
}
