import t from 'tap'
import { discover } from '#agent/kubeadm/topology.ts'
import { renderLine } from '#controller/report/text.ts'
import { topologyLines } from '#controller/report/topology.ts'
import { askHost } from '#controller/topology/answer.ts'
import { assemble } from '#controller/topology/index.ts'
import { hostWith } from '../../agent/cluster/fake-cluster.ts'
import { behindVip, PLANES, VIP } from '../../support/sample-layouts.ts'

const trees = behindVip()
const [cp1, cp2, w1] = await Promise.all(
  ['cp1', 'cp2', 'w1'].map(async (host) => ({
    host,
    topology: await discover(await hostWith(t, trees[host])),
    missing: {},
  })),
)
const member = (id, name, address, more = {}) => {
  const [peerUrls, clientUrls] = [2380, 2379].map((port) => [`https://${address}:${port}`])
  return { id, name, peerUrls, clientUrls, learner: false, health: true, ...more }
}
const shown = (found) =>
  topologyLines({ ...found, errors: [] })
    .map((line) => renderLine(line, false))
    .join('\n')

t.test("etcd's list and the Nodes add to what the hosts say", async (t) => {
  const members = [
    member('255', 'cp1', PLANES.cp1),
    member('2', 'cp2', PLANES.cp2, { learner: true }),
    member('3', 'old', '192.0.2.99', { health: 'no answer' }),
  ]
  const installers = [{ name: 'Cluster API', mark: 'its Node' }]
  const nodes = [{ name: 'w1', installers, cloudProvider: 'aws' }, { name: 'w9' }]
  const storage = [{ override: true, members: [member('7', 'events', '192.0.2.98')] }]
  const answers = [{ ...cp1, etcd: { members, peerUrls: members[0].peerUrls }, storage, cluster: { nodes } }, cp2, w1]
  const found = assemble(answers, 3)
  t.same(found.unverified, [])
  t.has(found.etcd, [
    { layout: 'stacked', members: [{ id: 'ff', host: 'cp1' }, { host: 'cp2', learner: true }, { host: undefined }] },
    { layout: 'external', override: true },
  ])
  const routes = [{ way: 'vip', vip: { address: VIP }, leadsTo: Object.values(PLANES) }]
  t.has(found.hosts[2], { installers, cloudProvider: 'aws', routes })
  t.match(
    shown(found),
    /2 voters, 1 learner\n.*\n.* learner +healthy\n +old +outside the inventory .* not healthy: no answer\n/,
  )
  t.match(shown(found), /^Nodes outside the inventory\n {2}w9$/m)
  t.notMatch(shown(assemble(answers, 4)), 'outside the inventory', 'they may be on a host that was not read')
})

t.test('with etcd and the API down, the files speak', async (t) => {
  const down = { etcd: { members: [], peerUrls: [], health: 'refused' }, missing: { cluster: 'the API is down' } }
  t.has(assemble([{ ...cp1, ...down }, cp2], 2), {
    etcd: [{ layout: 'stacked', source: 'files', members: [{ host: 'cp1' }, { host: 'cp2' }] }],
    unverified: ["etcd's member list: refused", 'the Nodes: the API is down'],
  })
})

t.test('an answer of the wrong shape is an error of its host', async (t) => {
  const ask = (topology, health) =>
    askHost({ read: async ({ name }) => (name === 'node_health' ? health : { topology }) }, 'w1')
  t.same((await ask(cp1.topology, { missing: {} })).topology, cp1.topology)
  await t.rejects(ask({ ...w1.topology, routes: 'none' }, { missing: {} }), { code: 'protocol' })
  await t.rejects(ask(w1.topology, { missing: {}, etcd: { members: [{ id: 'x' }] } }), { code: 'protocol' })
})
