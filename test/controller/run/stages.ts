import '#bin/register.ts'
import t from 'tap'
import { readPastRun } from '#controller/rollback/batches.ts'
import { stagesOf } from '#controller/rollback/stages.ts'
import { BatchLog } from '#controller/store/batch-log.ts'
import { scratch } from '../../support/tree.ts'

const batch = (play, order, ...hosts) => ({ batch: { id: `${play} ${hosts[0]}`, play, name: '', hosts, order } })
const drain = (order, host, node = host) => ({
  guard: { module: 'drain', name: '', host, args: { node }, order, before: true, keywords: {} },
})

/** `work` has, by host, the orders of its edits and of its restarts. Gives a line for each stage. */
function stages(t, lines, work) {
  process.env.XDG_STATE_HOME = scratch(t)
  const log = new BatchLog('run')
  for (const line of lines) log.write(line)
  log.close()
  const steps = (orders = [], kind) =>
    orders.map((order) => ({ key: `${order}`, name: `${order}`, order, changes: [{ kind, summary: kind }] }))
  const subjects = Object.entries(work).map(([host, { edits, restarts, kind = 'write' }]) => ({
    host,
    plan: { steps: steps(edits?.toReversed(), kind), replays: steps(restarts, 'unit') },
  }))
  const said = ({ journal, keys, settling }) =>
    keys ? `undo ${journal.host}` : settling.replay.length > 0 ? `restart ${journal.host}` : []
  return stagesOf(subjects, readPastRun('run')).map(({ rounds }) => rounds.flat().flatMap(said).join(', '))
}

t.test('each batch is restored and restarted before the next is touched', async (t) => {
  const work = { a: { edits: [11], restarts: [12] }, b: { edits: [21], restarts: [22] } }
  const expected = ['undo b, restart b', 'undo a, restart a']
  t.same(stages(t, [batch(0, 10, 'a'), batch(0, 20, 'b')], work), expected)
  t.same(stages(t, [], work), expected, 'a run without a batch log')
  t.same(stages(t, [batch(0, 10, 'a', 'b'), { throttle: 1 }], work), expected, 'throttle')
  t.same(
    stages(t, [batch(0, 10, 'cp'), drain(10, 'cp', 'a'), drain(20, 'cp', 'b')], work),
    expected,
    'a loop over nodes',
  )
  t.same(stages(t, [batch(0, 10, 'a'), batch(0, 15, 'a'), batch(0, 20, 'b')], work), expected, 'a resume')
})

t.test('a restart waits until what it may depend on is restored', async (t) => {
  const plays = [batch(0, 10, 'a', 'b'), batch(1, 20, 'a'), batch(1, 30, 'b')]
  const work = { a: { edits: [11], restarts: [21] }, b: { edits: [11], restarts: [31] } }
  t.same(stages(t, plays, work), ['undo a, undo b', 'restart a', 'restart b'])
  const patched = { cp: { edits: [11], kind: 'api-patch' }, b: { edits: [21], restarts: [22] } }
  t.same(stages(t, [], patched), ['undo b', 'undo cp', 'restart b'])
  const drained = [batch(0, 10, 'a'), batch(1, 20, 'a'), drain(21, 'a')]
  t.same(stages(t, drained, { a: { edits: [11, 22], restarts: [23] } }), ['undo a, restart a', 'undo a', 'restart a'])
})

t.test('a guard of a module that this release lacks is refused before anything is undone', async (t) => {
  const lines = [batch(0, 10, 'a'), { guard: { ...drain(11, 'a').guard, module: 'later_gate' } }]
  t.throws(() => stages(t, lines, {}), { code: 'newer-format', message: /later_gate/, place: { file: /batches/ } })
})

t.test('an address returns before the cluster is put back, and the other goes after the restarts', async (t) => {
  const setAddress = (order, state) => ({
    guard: { ...drain(order, 'a').guard, module: 'set_address', args: { state } },
  })
  const lines = [
    batch(0, 10, 'a'),
    setAddress(11, 'added'),
    batch(1, 20, 'a'),
    batch(2, 30, 'a'),
    setAddress(31, 'moved'),
  ]
  const work = { a: { edits: [12, 21], restarts: [22] } }
  t.same(stages(t, lines, work), ['', 'undo a', 'restart a', 'undo a'])
  t.same(stages(t, [...lines, { undone: '2 a' }, { undone: '0 a' }], {}), [], 'and only once')
})
