import { readdirSync } from 'node:fs'
import t from 'tap'
import { findRun, OpenRun } from '../../../controller/run/history.ts'
import { scratch, writeTree } from '../../support/tree.ts'

t.test('retention spares runs that changed something, are unfinished or are newer', async (t) => {
  process.env.XDG_STATE_HOME = scratch(t)
  const runs = `${process.env.XDG_STATE_HOME}/nodemend/runs`
  const idOf = (number) => `20200101-${String(number).padStart(6, '0')}-0`
  const special = [{ format: 99 }, { changed: true }, { status: 'running' }]
  for (let number = 0; number < 549; number++) {
    const record = { format: 1, id: idOf(number), settings: {}, status: 'ok', changed: false, ...special[number] }
    writeTree(runs, { [`${record.id}/run.json`]: JSON.stringify(record) })
  }
  const run = OpenRun.create({ settings: { extraVars: {}, login: {} } })
  run.update({ status: 'ok' })
  run.close()
  const kept = readdirSync(runs).sort()
  t.same([kept.length, ...kept.slice(0, 4)], [503, ...[0, 1, 2, 50].map(idOf)])
  t.match(findRun('last', 'rollback'), { id: idOf(2), status: 'broken-off' }, 'a killed run may have changed something')
})
