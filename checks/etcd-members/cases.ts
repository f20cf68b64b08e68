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
      delete cp1.etcd.status.leader
      cp1.etcd.health = cp1.api.health = 'no leader'
    },
    'error etcd-members cp2',
    'error etcd-members cp3',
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
    'error etcd-members cp1',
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
    'error cp1: The etcd member etcd2 is dead',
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
    'warning e3: The etcd member etcd3 is still a learner',
  ],
  'in --etcd-servers, it explains any API server': [
    'spray',
    (hosts) => ((memberOf(hosts, 'etcd3').learner = true), (hosts.cp1.api.health = '500')),
    'error cp3: The etcd member etcd3 is still a learner',
  ],
  'it explains the API server that has no other member': [
    'vip',
    (hosts) => ((memberOf(hosts, 'cp3').learner = true), (hosts.cp3.api.health = '500')),
    'error cp3: The etcd member cp3 is still a learner',
  ],
}

t.test('the advice for a CORRUPT alarm fits the member', async (t) => {
  const adviceFor = (kind, memberId, without = {}) => {
    const { roots, causes } = diagnose(
      kind,
      (hosts) => (leaveOut(hosts, without), raise(hosts, { memberId, alarm: 'CORRUPT' })),
    )
    t.match([causes.length, causes[0]], [1, /etcd has raised the alarm CORRUPT$/], 'it is the only cause')
    return roots[0].advice
  }
  t.match(adviceFor('vip', '11'), 'run reset-and-rejoin with `--limit cp2`')
  t.match(
    adviceFor('spray', '11'),
    /by hand.*member remove b`.*alarm disarm.*On cp2, stop the unit etcd.*\/var\/lib\/etcd\/member.*add etcd2 --peer-urls=https:\/\/192.0.2.12:2380`/,
  )
  t.match(adviceFor('external', '13', ETCD_HOSTS), /by hand.*On its host/)
  t.match(adviceFor('vip', '99'), /^That member has left.*alarm disarm/)
  t.match(adviceFor('vip', undefined), /hashkv.*member remove ID.*alarm disarm.*reset-and-rejoin/)
  t.match(adviceFor('spray', undefined), /hashkv.*member remove ID.*alarm disarm.*member add NAME/)
  t.match(adviceFor('sealos', '10'), /from a snapshot/, 'the only member')
})
