import t from 'tap'
import { openEtcd } from '#agent/clients/etcd.ts'
import { hostWith } from '../../../test/agent/cluster/fake-cluster.ts'
import { BALANCER_UNITS, ETCD_HOSTS, kubespray } from '../../../test/support/sample-layouts.ts'
import { services } from '../services/collect.ts'
import { etcd, storage } from './collect.ts'

const URLS = Object.values(ETCD_HOSTS).map((address) => `https://${address}:2379`)
const { cp1, e1 } = kubespray({ members: ETCD_HOSTS })

/** As etcd 3.5 answers while an alarm is raised. */
const ANSWERS = {
  '/health': [503, { health: 'false', reason: 'ALARM CORRUPT' }],
  '/v3/maintenance/status': [200, { header: { member_id: '1', cluster_id: '7' }, leader: '1' }],
  '/v3/maintenance/alarm': [200, { alarms: [{ memberID: '2', alarm: 'CORRUPT' }] }],
  '/v3/cluster/member/list': [
    200,
    {
      members: [
        ...URLS.map((url, at) => ({ ID: `${at}`, name: `etcd${at + 1}`, clientURLs: [url] })),
        { ID: '9', isLearner: true },
      ],
    },
  ],
}

async function context(t, files, down) {
  const host = await hostWith(t, files)
  const ask = async (url) => {
    const { origin, pathname } = new URL(url)
    if (down.includes(origin)) throw new Error('refused')
    return { status: ANSWERS[pathname][0], body: JSON.stringify(ANSWERS[pathname][1]) }
  }
  return { host: { ...host, etcd: () => openEtcd(host.files, ask) } }
}

t.test('an external etcd is seen through any server that answers', async (t) => {
  const plane = await context(t, cp1, [URLS[0]])
  const [{ members, alarms }] = await storage.read(plane)
  t.same(
    members.map(({ answers, learner }) => [answers, learner]),
    [
      [false, false],
      [true, false],
      [true, false],
      [undefined, true],
    ],
  )
  t.same([alarms, await etcd.read(plane)], [[{ memberId: '2', alarm: 'CORRUPT' }], undefined])
  t.match(await storage.read(await context(t, cp1, URLS)), [{ fault: /31:2379: refused; .*33:2379: refused/ }])
})

t.test('a unit is asked as a static pod is', async (t) => {
  t.match(await etcd.read(await context(t, e1, [])), {
    name: 'etcd1',
    service: 'etcd',
    health: /CORRUPT/,
    status: { memberId: '1' },
  })
})

t.test('only a unit that systemd has is evaluated', async (t) => {
  const states = { 'etcd.service': 'loaded', 'haproxy.service': 'not-found', 'keepalived.service': 'loaded' }
  const query = async (argv) => ({
    rc: 0,
    stdout: `LoadState=${states[argv.at(-1)]}\nActiveState=inactive\nSubState=dead`,
  })
  const found = await services.read({ host: { ...(await hostWith(t, { ...e1, ...BALANCER_UNITS })), query } })
  t.same(
    found.map(({ name, isEtcd, state }) => [name, isEtcd, state]),
    [
      ['etcd', true, 'inactive (dead)'],
      ['keepalived', false, 'inactive (dead)'],
    ],
  )
})
