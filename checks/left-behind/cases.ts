import t from 'tap'
import { findingsAfter, NO_RUNS } from '../../test/support/sample-facts.ts'

const lockOf = (more) => ({ run: 'r1', processes: [{ pid: 7, isAgent: true }], ...more })
const lease = (expires) => [{ place: 'the Lease', holder: 'nodemend 7 on laptop for run r1', expires }]
function leaveBehind({ cp1 }, lock) {
  cp1.leftovers = { lock, temporary: [{ run: 'r1', changes: ['edit node w1: cordon'] }] }
  cp1.cluster.nodes[3].cordon = { run: 'r1', onPurpose: false }
  cp1.cluster.locks = lease(cp1.now - 1)
}

export const cases = {
  'a run that lives has left nothing behind': [(nodes) => leaveBehind(nodes, lockOf())],
  'a run that was killed has': [
    (nodes) => leaveBehind(nodes),
    'warning left-behind cp1 abort r1',
    'warning left-behind cp1 abort r1',
    'warning left-behind w1 abort r1',
  ],
  'a lock that is still renewed': [({ cp1 }) => (cp1.cluster.locks = lease(cp1.now + 1000))],
  'an agent whose controller has gone': [
    ({ w1 }) => (w1.leftovers = { lock: lockOf({ leaving: true }) }),
    'warning left-behind w1 abort r1',
  ],
  'a command that has outlived its agent': [
    ({ w1 }) => (w1.leftovers = { lock: lockOf({ processes: [{ pid: 8, isAgent: false }] }) }),
    'warning left-behind w1 abort r1',
  ],
  'a second address': [({ w1 }) => (w1.leftovers = { extraAddress: '198.51.100.21' }), 'warning left-behind w1'],
  'a move that is under way': [({ w1 }) => (w1.leftovers = { extraAddress: '198.51.100.21', lock: lockOf() })],
  'the cordon of a node that is not examined': [
    ({ cp1 }) => cp1.cluster.nodes.push({ name: 'w9', addresses: [], podRanges: [], cordon: { run: 'r1' } }),
    'warning left-behind cp1 abort r1',
  ],
}

t.test('what this machine knows of a run counts before what the hosts say', async (t) => {
  const fixes = (lock, runs) =>
    findingsAfter((nodes) => leaveBehind(nodes, lock), { runs }).findings.map(({ fix }) => fix)
  const killed = { isAlive: () => false }
  t.same(fixes(lockOf(), killed), Array(4).fill('nodemend abort r1'))
  t.same(fixes(lockOf({ leaving: true }), { ...NO_RUNS, isAlive: () => true }), [], 'it is connecting again')
})

t.test('a node that failed verification', async (t) => {
  const { findings } = findingsAfter(({ cp1 }) => (cp1.cluster.nodes[3].cordon = { run: 'r1', onPurpose: true }))
  const message = 'Run r1 left the Node w1 cordoned, because it failed verification'
  t.match(findings, [{ host: 'w1', message, advice: /`kubectl uncordon w1`/, fix: undefined }])
})
