import t from 'tap'
import { set, takeDown } from '../../test/support/sample-facts.ts'
import { diagnose, leaveOut, memberOf, stopUnit } from '../../test/support/sample-layout-facts.ts'
import { ETCD_HOSTS } from '../../test/support/sample-layouts.ts'

function raise(hosts, alarm) {
  for (const { etcd, storage = [], api = {} } of Object.values(hosts)) {
    for (const view of [etcd ?? [], storage].flat()) {
      view.alarms = [alarm]
      for (const each of [view, api, ...view.members]) each.health = 'ALARM'
    }
  }
}

export const cases = {
  'two dead members explain the quorum': [
    ({ cp1, cp2, cp3 }) => {
      for (const node of [cp2, cp3]) takeDown(node)
      for (const member of cp1.etcd.members) set(member, { health: 'no', answers: member.name === 'cp1' })
      delete cp1.etcd.status.leader
      cp1.etcd.health = cp1.api.health = 'no leader'
    },
    'error etcd-members cp2 run recover-etcd-quorum',
    'error etcd-members cp3 run recover-etcd-quorum',
  ],
  'members that only miss each other': [
    ({ cp1, cp2 }) => [cp1, cp2].forEach(({ etcd }) => delete etcd.status.leader),
    'error etcd-members cp1',
    'error etcd-members cp2',
  ],
  'an alarm explains every API server': [
    ({ cp1, cp2 }) => (
      cp1.etcd.alarms.push({ memberId: '1', alarm: 'NOSPACE' }),
      (cp2.api.health = cp2.etcd.health = '503')
    ),
    'error etcd-members cp1 run compact-etcd',
  ],
  'an etcd of its own': [({ cp1 }) => (cp1.etcd.status.clusterId = '8'), 'error etcd-members cp1'],
}

export const layoutCases = {
  'a unit has failed': [
    'spray',
    (hosts) => (stopUnit(hosts.cp3), set(memberOf(hosts, 'etcd3'), { health: 'refused', answers: false })),
    "error cp3: An etcd member is down → exec cp3 -b -m systemd -a 'name=etcd state=started'",
  ],
  'a member outside the inventory is dead': [
    'apart',
    (hosts) => (leaveOut(hosts, ETCD_HOSTS), set(memberOf(hosts, 'etcd2'), { health: 'refused', answers: false })),
    'error cp1: The etcd member etcd2 is dead → run replace-etcd-member -e remove_members=f',
  ],
  'two of them explain the third, and every API server': [
    'apart',
    (hosts) => {
      leaveOut(hosts, ETCD_HOSTS)
      for (const name of ['etcd1', 'etcd2', 'etcd3'])
        set(memberOf(hosts, name), { health: 'no', answers: name === 'etcd1' })
      hosts.cp1.api.health = hosts.cp2.api.health = '500'
    },
    'error cp1: The etcd member etcd2 is dead',
    'error cp1: The etcd member etcd3 is dead',
  ],
  'an API server is cut off from etcd': [
    'external',
    ({ cp2 }) => (set(cp2.storage[0], { members: [], fault: 'timed out' }), (cp2.api.health = '500')),
    'error cp2: The API server reaches no member of etcd',
  ],
  'a cluster for events is no split': [
    'apart',
    ({ cp1, e3 }) => {
      const members = [{ id: '99', name: 'events', peerUrls: e3.etcd.peerUrls, health: true }]
      set(e3.etcd, { members, status: { memberId: '99', clusterId: '8', leader: '99' } })
      cp1.storage.push({ override: true, members, alarms: [] })
    },
  ],
  'a learner was never promoted, and no API server uses it': [
    'apart',
    (hosts) => (set(memberOf(hosts, 'etcd3'), { learner: true, clientUrls: [] }), (hosts.e3.etcd.members = [])),
    'warning e3: The etcd member etcd3 is still a learner → run replace-etcd-member -e remove_members=10',
  ],
  'in --etcd-servers, it explains any API server': [
    'spray',
    (hosts) => ((memberOf(hosts, 'etcd3').learner = true), (hosts.cp1.api.health = '500')),
    'error cp3: The etcd member etcd3 is still a learner → run replace-etcd-member -e remove_members=c',
  ],
  'it explains the API server that has no other member': [
    'vip',
    (hosts) => ((memberOf(hosts, 'cp3').learner = true), (hosts.cp3.api.health = '500')),
    'error cp3: The etcd member cp3 is still a learner → run replace-etcd-member -e remove_members=c',
  ],
}

t.test('the command for a CORRUPT alarm fits the member', async (t) => {
  const remedyFor = (kind, memberId, { hashes = {}, without = {} } = {}) => {
    const { roots, causes } = diagnose(kind, (hosts) => {
      leaveOut(hosts, without)
      raise(hosts, { memberId, alarm: 'CORRUPT' })
      for (const [host, hash] of Object.entries(hashes)) hosts[host].etcdData = { hasLog: true, hash }
    })
    t.match([causes.length, causes[0]], [1, /etcd has raised the alarm CORRUPT/], 'it is the only cause')
    return roots[0].fix ?? roots[0].advice
  }
  const replacing = (host) => `nodemend run replace-etcd-member --limit ${host}`
  t.equal(remedyFor('vip', '11'), replacing('cp2'))
  t.equal(remedyFor('spray', '11'), replacing('cp2'))
  t.equal(remedyFor('vip', undefined, { hashes: { cp1: 'a', cp2: 'a', cp3: 'b' } }), replacing('cp3'))
  t.equal(remedyFor('vip', '11', { hashes: { cp1: 'b', cp2: 'a', cp3: 'a' } }), replacing('cp1'), 'the leader is odd')
  t.match(remedyFor('vip', undefined, { hashes: { cp1: 'a', cp2: 'b', cp3: 'c' } }), /Run restore-etcd/)
  t.match(remedyFor('vip', undefined, { hashes: { cp1: 'a', cp2: 'b' } }), /hashkv.*replace-etcd-member/)
  t.match(remedyFor('external', '13', { without: ETCD_HOSTS }), /^Run replace-etcd-member.*must be in the inventory/)
  t.match(remedyFor('vip', '99'), /^That member has left.*alarm disarm/)
  t.match(remedyFor('sealos', '10'), /Run restore-etcd/, 'the only member')
})
