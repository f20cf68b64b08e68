import t from 'tap'
import { planFixes } from '#controller/doctor/fix-plan.ts'
import { ADDRESSES, CHECKS, DAY, findingsAfter, takeDown } from '../../test/support/sample-facts.ts'
import { stopUnit } from '../../test/support/sample-layout-facts.ts'

const SOUND = { hasLog: true, peers: [] }

function damage(node, kind, more = {}) {
  takeDown(node)
  node.etcd.dataDir = '/var/lib/etcd'
  node.clusterId = 'aaaaaaaa'
  node.etcdData = { ...SOUND, damage: kind && { kind, line: 'panic' }, ...more }
}

/** It answers, and sees that the others do not. */
function strand(node) {
  delete node.etcd.status.leader
  node.etcd.health = node.api.health = 'no leader'
  node.etcd.members = node.etcd.members.map((each) => ({ ...each, health: 'no', answers: each.name === node.name }))
}

function found(node, more) {
  node.etcd.members = node.etcd.members.filter(({ name }) => name === node.name)
  node.etcd.status.revision = 200
  node.etcdData = { ...SOUND, ...more }
}

function alone(nodes) {
  delete nodes.cp2
  delete nodes.cp3
  return nodes.cp1
}

const replacing = (host) => `error etcd-data ${host} run replace-etcd-member --limit ${host}`

export const cases = {
  ...Object.fromEntries(
    ['log', 'database', 'wiped', 'removed', 'diverged'].map((kind) => [
      `${kind}, while the others have a quorum`,
      [({ cp2 }) => damage(cp2, kind), replacing('cp2')],
    ]),
  ),
  'no data and no word in the log': [({ cp2 }) => damage(cp2, undefined, { hasLog: false }), replacing('cp2')],
  'a repair has set the data aside': [
    ({ cp2 }) => (damage(cp2, undefined, { hasLog: false, isHeld: true }), (cp2.stoppedPods = ['etcd'])),
    "error stopped-pod cp2 exec cp2 -b -m static_pods -a 'components=etcd state=started'",
  ],
  'two of three': [
    ({ cp1, cp2, cp3 }) => (damage(cp1, 'log'), damage(cp2, 'database'), strand(cp3)),
    'error etcd-data cp1 run recover-etcd-quorum',
    'error etcd-data cp2 run recover-etcd-quorum',
  ],
  "a lone member's log": [
    (nodes) => damage(alone(nodes), 'log'),
    'error etcd-data cp1 run restore-etcd -e backup=cp1:/var/lib/etcd/member/snap/db',
  ],
  "a lone member's database, and no backup": [(nodes) => damage(alone(nodes), 'database'), 'error etcd-data cp1'],
  'the first member has founded a cluster with the same ids': [
    ({ cp1, cp2 }) => (found(cp1), (cp2.etcd.status.revision = 9000)),
    replacing('cp1'),
  ],
  'or with another id, which is no second cause': [
    ({ cp1 }) => (found(cp1, { isEmpty: true }), (cp1.etcd.status.clusterId = '8')),
    replacing('cp1'),
  ],
  'its own quorum does not count for the others': [
    ({ cp1, cp2, cp3 }) => {
      strand(cp3)
      cp3.etcd.members[0].health = true
      found(cp1, { isEmpty: true })
      damage(cp2, 'log')
    },
    'error etcd-data cp1 run recover-etcd-quorum',
    'error etcd-data cp2 run recover-etcd-quorum',
  ],
  'a lone member with the newer data has founded nothing': [
    ({ cp1, cp2 }) => (found(cp1), (cp2.etcd.status.revision = 100)),
  ],
  'force-new-cluster is left over': [
    ({ cp3 }) => (cp3.etcdData = { ...SOUND, forcedIn: ['etcd.yaml'] }),
    'error etcd-data cp3 run recover-etcd-quorum',
  ],
}

export const layoutCases = {
  "a unit's log": [
    'spray',
    ({ cp3 }) => (stopUnit(cp3), (cp3.etcdData = { ...SOUND, damage: { kind: 'log', line: 'panic' } })),
    "error cp3: An etcd member's write-ahead log is damaged → run replace-etcd-member --limit cp3",
  ],
}

function rootsAfter(plant, options) {
  const { findings, unchecked } = findingsAfter(plant, options)
  const roots = findings.filter(({ causedBy, check }) => !causedBy && check.startsWith('etcd-'))
  return { roots, unchecked, fixes: [...new Set(roots.map(({ fix }) => fix?.replace(/^nodemend run | -i \S+/g, '')))] }
}

const lostHost = (host, silent = true) => ({ host, aliases: [host, ADDRESSES[host]], silent })
const allDamaged = ({ cp1, cp2, cp3 }) => [cp1, cp2, cp3].forEach((node) => damage(node, 'log'))

t.test("without intact data, it names this cluster's newest backup", async (t) => {
  const backup = (cluster, days, encrypted = false) => {
    return { path: `/b/${cluster}-${days}.tar`, cluster, created: Date.now() - (days + 0.5) * DAY, encrypted }
  }
  const backups = [backup('bbbbbbbb', 1), backup('aaaaaaaa', 3), backup('aaaaaaaa', 4)]
  const { roots, fixes } = rootsAfter(allDamaged, { backups })
  t.same(fixes, ['restore-etcd -e backup=/b/aaaaaaaa-3.tar'])
  t.match(roots[0].advice, /is 3 days old.*own database may be newer/)
  t.same(planFixes(roots, CHECKS).steps, [], '--fix never restores')
  t.same(rootsAfter(allDamaged, { backups: [backup('aaaaaaaa', 1, true)] }).fixes, [
    'restore-etcd -e backup=/b/aaaaaaaa-1.tar -e backup_identity=FILE',
  ])
  t.match(rootsAfter(allDamaged, { backups: backups.slice(0, 1) }).roots[0].advice, /no backup.*nodemend\/etcd/)
})

t.test('only the members of hosts that do not answer are named as lost', async (t) => {
  const lost = [lostHost('cp2'), lostHost('cp3', false), lostHost('w1')]
  const fixes = ['recover-etcd-quorum -e lost_members=cp2']
  t.same(rootsAfter((nodes) => strand(alone(nodes)), { lost }).fixes, fixes)
  const restarted = (nodes) => damage(alone(nodes), undefined, { peers: ['192.0.2.12:2380', '192.0.2.13:2380'] })
  t.same(rootsAfter(restarted, { lost }).fixes, fixes, 'also by the log of a member that answers nothing')
})

t.test('with --limit, the data that it has not seen may be intact', async (t) => {
  const { roots, fixes } = rootsAfter((nodes) => damage(alone(nodes), 'log'), { limit: 'cp1' })
  t.same(fixes, [undefined])
  t.match(roots[0].advice, 'without --limit')
  const withLearner = ({ cp1 }) => (cp1.etcd.members[2].learner = true)
  t.same(rootsAfter(withLearner, { limit: 'cp*' }).fixes, ['replace-etcd-member -e remove_members=2'])
})

t.test("a host's data folder never becomes a template", async (t) => {
  const plant = (nodes) => (damage(alone(nodes), 'log'), (nodes.cp1.etcd.dataDir = '/{{ 6 * 7 }}'))
  t.match(rootsAfter(plant).unchecked, [{ check: 'etcd-data', why: /is not a plain path/ }])
})
