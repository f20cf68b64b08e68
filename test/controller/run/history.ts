import { readdirSync } from 'node:fs'
import t from 'tap'
import { findRun, listRuns, OpenRun } from '../../../controller/run/history.ts'
import { scratch, writeTree } from '../../support/tree.ts'

t.test('retention spares runs that changed something, are unfinished or are newer', async (t) => {
  process.env.XDG_STATE_HOME = scratch(t)
  const runs = `${process.env.XDG_STATE_HOME}/nodemend/runs`
  const idOf = (number) => `20200101-${String(number).padStart(6, '0')}-0`
  const special = [{ format: 99 }, { changed: true }, { status: 'running' }]
  for (let number = 0; number < 549; number++) {
    const record = {
      format: 1,
      id: idOf(number),
      playbook: {},
      hosts: [],
      settings: {},
      status: 'ok',
      changed: false,
      ...special[number],
    }
    writeTree(runs, { [`${record.id}/run.json`]: JSON.stringify(record) })
  }
  const run = OpenRun.create({ playbook: {}, hosts: [], settings: { extraVars: {}, login: {} } })
  run.update({ status: 'ok' })
  run.close()
  const kept = readdirSync(runs).sort()
  t.same([kept.length, ...kept.slice(0, 4)], [503, ...[0, 1, 2, 50].map(idOf)])
  t.match(findRun('last', 'rollback'), { id: idOf(2), status: 'broken-off' }, 'a killed run may have changed something')
})

t.test('a damaged record is named, and hides no other run', async (t) => {
  process.env.XDG_STATE_HOME = scratch(t)
  const sound = OpenRun.create({ playbook: {}, hosts: [], settings: { extraVars: {}, login: {} } })
  sound.close()
  for (const content of ['', '{"format":1,"id":', 'null', '[]', '{}', '{"format":1}']) {
    const id = '29990101-000000-0'
    writeTree(process.env.XDG_STATE_HOME, { [`nodemend/runs/${id}/run.json`]: content })
    const fault = { code: 'unreadable-file', place: { file: `${id}/run.json` } }
    t.match(listRuns(), { records: [{ id: sound.record.id }], faults: [fault] }, content)
    t.has(findRun(sound.record.id, 'rollback'), { id: sound.record.id })
    t.throws(() => findRun('last', 'rollback'), { code: 'unreadable-file' }, '`last` may be the damaged one')
  }
})
