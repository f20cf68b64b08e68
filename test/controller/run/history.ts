import { readdirSync } from 'node:fs'
import t from 'tap'
import { readBatchLog } from '#controller/store/batch-log.ts'
import { Checkpoint } from '#controller/store/checkpoint.ts'
import { findRun, listRuns, OpenRun, readEvents } from '#controller/store/history.ts'
import { readMaskLog } from '#controller/store/mask-log.ts'
import { scratch, writeTree } from '../../support/tree.ts'

const settings = {
  inventory: [],
  extraVars: {},
  tags: [],
  skipTags: [],
  check: false,
  diff: false,
  forks: 1,
  login: {},
}
const RUN = { command: 'run', playbook: { name: 'site', path: '', digest: '' }, hosts: [], settings }

t.test('retention spares runs that changed something, are unfinished or are newer', async (t) => {
  process.env.XDG_STATE_HOME = scratch(t)
  const runs = `${process.env.XDG_STATE_HOME}/nodemend/runs`
  const idOf = (number) => `20200101-${String(number).padStart(6, '0')}-0`
  const special = [{ format: 99 }, { changed: true }, { status: 'running' }]
  for (let number = 0; number < 549; number++) {
    const record = {
      format: 1,
      id: idOf(number),
      ...RUN,
      withheld: [],
      started: '',
      status: 'ok',
      changed: false,
      ...special[number],
    }
    writeTree(runs, { [`${record.id}/run.json`]: JSON.stringify(record) })
  }
  const run = OpenRun.create(RUN)
  run.update({ status: 'ok' })
  run.close()
  const kept = readdirSync(runs).sort()
  t.same([kept.length, ...kept.slice(0, 4)], [503, ...[0, 1, 2, 50].map(idOf)])
  t.match(findRun('last', 'rollback'), { id: idOf(2), status: 'broken-off' }, 'a killed run may have changed something')
})

t.test('a damaged record is named, and hides no other run', async (t) => {
  process.env.XDG_STATE_HOME = scratch(t)
  const sound = OpenRun.create(RUN)
  sound.close()
  const id = '29990101-000000-0'
  const altered = [
    { id: 'another run' },
    { status: 'done' },
    { withheld: null },
    { settings: { ...settings, tags: 'a' } },
  ]
  const records = altered.map((fields) => JSON.stringify({ format: 1, ...sound.record, id, ...fields }))
  for (const content of ['', '{"format":1,"id":', 'null', '[]', '{}', '{"format":1}', ...records]) {
    writeTree(process.env.XDG_STATE_HOME, { [`nodemend/runs/${id}/run.json`]: content })
    const fault = { code: 'unreadable-file', place: { file: `${id}/run.json` } }
    t.match(listRuns(), { records: [{ id: sound.record.id }], faults: [fault] }, content)
    t.has(findRun(sound.record.id, 'rollback'), { id: sound.record.id })
    t.throws(() => findRun('last', 'rollback'), { code: 'unreadable-file' }, '`last` may be the damaged one')
  }
})

t.test('a line of the wrong shape in any log of a run is named, with what to do', async (t) => {
  process.env.XDG_STATE_HOME = scratch(t)
  const logs = [
    ['checkpoint', (id) => new Checkpoint(id), [{ key: 'a' }, { touched: { host: 'a' } }, { spent: 'a' }]],
    ['batches', readBatchLog, [{ guard: { module: 'drain' } }, { throttle: '1' }, { undone: 'a', batch: 1 }]],
    ['masks', readMaskLog, [{ secrets: 0 }, { host: 'a', label: '/a', length: 1, spans: [[0]] }]],
    [
      'events',
      readEvents,
      [
        { type: 'result', host: 'a' },
        { type: 'summary', hosts: [] },
      ],
    ],
  ]
  for (const [name, read, lines] of logs) {
    for (const line of [...lines, { foreign: true }].map((each) => JSON.stringify(each))) {
      writeTree(process.env.XDG_STATE_HOME, { [`nodemend/runs/a/${name}.jsonl`]: `{"format":1}\n${line}\n` })
      const fault = { code: 'unreadable-file', place: { file: `${name}.jsonl`, line: 2 }, hint: /Restore/ }
      t.throws(() => read('a'), fault, `${name}: ${line}`)
    }
  }
})

t.test('a field that only a later release knows survives a rewrite of the record', async (t) => {
  process.env.XDG_STATE_HOME = scratch(t)
  OpenRun.create({ ...RUN, later: 1 }).close()
  new OpenRun(findRun('last', 'show')).close()
  t.has(findRun('last', 'show'), { later: 1 })
})
