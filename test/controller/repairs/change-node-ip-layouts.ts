import { X509Certificate } from 'node:crypto'
import t from 'tap'
import { addressMapping } from '#modules/kubeadm/addresses/address-mapping/action.ts'
import { addressesInFiles } from '#modules/kubeadm/addresses/addresses-in-files/plan.ts'
import { nodeAddresses } from '#modules/kubeadm/addresses/node-addresses/plan.ts'
import { hostWith } from '../../agent/cluster/fake-cluster.ts'
import * as layouts from '../../support/sample-layouts.ts'
import { sampleOf } from './sample.ts'

const { ETCD_HOSTS, ETCD_SSL, MANIFESTS, PLANES, VIP } = layouts
const moved = (address) => address.replace('192.0.2.', '198.51.100.')
const movingAll = (hosts) =>
  Object.fromEntries(Object.entries(hosts).map(([name, old]) => [name, `node_ip=${moved(old)}`]))
const addressesIn = (text) => [...new Set(text.match(/(?:192\.0\.2|198\.51\.100)\.\d+/g))].sort()
const namesIn = (pem) => addressesIn(new X509Certificate(pem).subjectAltName)
const NEW_PLANES = Object.values(PLANES).map(moved)

/** Plans the move of the `moving` hosts without starting an agent. Gives what each file would hold. */
async function planMove(t, trees, moving, more = {}) {
  const hosts = {}
  for (const [name, files] of Object.entries(trees)) hosts[name] = await hostWith(t, files)
  const surveys = Object.entries(hosts).map(([name, host]) =>
    nodeAddresses({ wanted: moving[name] && [moved(moving[name])] }, host),
  )
  const { mapping } = addressMapping({
    nodes: (await Promise.all(surveys)).map(({ result }) => result.node),
    ...more,
  }).result
  return (name, path) =>
    addressesInFiles({ mapping }, hosts[name]).changes.find((change) => change.path === path).content
}

t.test("kubespray: etcd's unit, its certificates and each worker's nginx move too", async (t) => {
  const trees = layouts.kubespray()
  trees.cp3['/etc/cron.d/backup'] = `0 1 * * * root etcdctl --endpoints ${PLANES.cp3}:2379 snapshot save /srv/etcd.db\n`
  const cluster = sampleOf(t, trees)
  const { errors, warnings } = await cluster.run('change-node-ip', movingAll(PLANES))
  t.same(errors, [])
  const ca = new X509Certificate(cluster.read('cp1', `${ETCD_SSL}/ca.pem`))
  for (const host of Object.keys(PLANES)) {
    t.same(addressesIn(cluster.read(host, '/etc/etcd.env')), NEW_PLANES)
    t.match(cluster.read(host, '/etc/etcd.env'), `ETCD_LISTEN_PEER_URLS=https://${moved(PLANES[host])}:2380`)
    t.same(addressesIn(cluster.read(host, `${MANIFESTS}/kube-apiserver.yaml`)), NEW_PLANES)
    for (const role of ['member', 'node']) {
      const pem = cluster.read(host, `${ETCD_SSL}/${role}-${host}.pem`)
      t.same(namesIn(pem), NEW_PLANES, `${role}-${host}.pem`)
      t.ok(new X509Certificate(pem).verify(ca.publicKey), "is signed with cp1's key")
    }
  }
  t.same(addressesIn(cluster.read('w1', '/etc/nginx/nginx.conf')), NEW_PLANES)
  t.same(
    warnings.filter((warning) => /still names/.test(warning)),
    [`/etc/cron.d/backup still names ${PLANES.cp3}`],
  )
  t.ok(warnings.some((warning) => warning.startsWith('kubespray built this cluster')))
})

t.test('etcd on hosts of its own moves, and the API servers follow', async (t) => {
  const servers = `--etcd-servers=${Object.values(ETCD_HOSTS)
    .map((address) => `https://${moved(address)}:2379`)
    .join()}\n`
  const { cp3, e1, e2, e3 } = layouts.externalEtcd()
  const pods = sampleOf(t, { cp3, e1, e2, e3 })
  t.same((await pods.run('change-node-ip', movingAll(ETCD_HOSTS))).errors, [])
  t.notMatch(pods.read('e2', `${MANIFESTS}/etcd.yaml`), '192.0.2.3')
  t.same(namesIn(pods.read('e2', '/etc/kubernetes/pki/etcd/peer.crt')), [moved(ETCD_HOSTS.e2)])
  t.match(pods.read('cp3', `${MANIFESTS}/kube-apiserver.yaml`), servers)

  const units = await planMove(t, layouts.kubespray({ members: ETCD_HOSTS }), ETCD_HOSTS)
  t.same(addressesIn(units('e2', '/etc/etcd.env')), Object.values(ETCD_HOSTS).map(moved))
  t.match(units('cp3', `${MANIFESTS}/kube-apiserver.yaml`), servers)
})

t.test('the backends of every kind of balancer move, and a VIP stays', async (t) => {
  for (const [trees, host, path] of [
    [layouts.kubeKey(4), 'w1', '/etc/kubekey/haproxy/haproxy.cfg'],
    [layouts.sealos(), 'w1', `${MANIFESTS}/kube-sealos-lvscare.yaml`],
    [layouts.behindVip({ apart: true }), 'lb', '/etc/haproxy/haproxy.cfg'],
  ]) {
    const planned = await planMove(t, { cp2: trees.cp2, [host]: trees[host] }, { cp2: PLANES.cp2 })
    t.same(addressesIn(planned(host, path)), [PLANES.cp1, PLANES.cp3, moved(PLANES.cp2)], path)
  }
  const env = Object.entries({ address: VIP, bgp_routerid: PLANES.cp1 }).map(([name, value]) => ({ name, value }))
  const path = `${MANIFESTS}/kube-vip.yaml`
  const cp1 = { ...layouts.behindVip({ apart: true }).cp1, [path]: layouts.staticPod('kube-vip', { env }) }
  t.same(addressesIn((await planMove(t, { cp1 }, PLANES))('cp1', path)), [VIP, moved(PLANES.cp1)])
})

t.test('what it does not understand is refused by name', async (t) => {
  const { cp2, w1 } = layouts.kubespray()
  const without = (files, path) => Object.fromEntries(Object.entries(files).filter(([each]) => each !== path))
  for (const [trees, refusal, more] of [
    [
      { cp2: without(cp2, '/etc/systemd/system/etcd.service') },
      /etcd at 192.0.2.12, which cp2 had, but it runs there neither/,
    ],
    [
      { cp2, w1: without(w1, '/etc/nginx/nginx.conf') },
      /w1 reaches the API at localhost:6443, through a program that is not nginx/,
    ],
    [{ cp2 }, /no one endpoint to move/, { endpoint: 'api.example:6443' }],
  ])
    await t.rejects(planMove(t, trees, PLANES, more), { code: 'refused', message: refusal })
})

const host = (name, old, now, more) => ({
  name,
  wanted: [now],
  held: [now],
  previous: [],
  recorded: [old],
  hinted: [],
  control_plane: true,
  ...more,
})
const member = ([name, old]) => host(name, old, moved(old), { roles: ['etcd'], peer: { address: old, port: '2380' } })

t.test('a control plane is stranded once all of its etcd has moved', async (t) => {
  const cp1 = host('cp1', PLANES.cp1, PLANES.cp1, { roles: ['control-plane'], etcd_servers: Object.values(ETCD_HOSTS) })
  const members = Object.entries(ETCD_HOSTS).map(member)
  t.same(addressMapping({ nodes: [cp1, ...members] }).result.stranded, ['e1', 'e2', 'e3', 'cp1'])
  t.same(addressMapping({ nodes: [cp1, members[0]] }).result.stranded, ['e1'])
})

t.test("a mapping that the first release left unfinished gains etcd's units", async (t) => {
  const pairs = Object.entries(PLANES).map(([node, from]) => ({
    node,
    from,
    to: moved(from),
    controlPlane: true,
    lost: true,
  }))
  const saved = { id: '1', pairs, earlier: [], bridge: false, takeover: false, stage: 'members' }
  const nodes = Object.entries(PLANES).map((entry) => ({ ...member(entry), saved }))
  t.match(addressMapping({ nodes }).result.mapping, { id: '1', bridge: true, stage: 'begun' })
})

t.test('a balancer outside the inventory is pointed out', async (t) => {
  const warningsFor = (addresses) => {
    const routes = [{ endpoint: 'api.example:6443', way: 'name', addresses }]
    return addressMapping({ nodes: [host('cp1', PLANES.cp1, moved(PLANES.cp1), { routes })] }).warnings
  }
  t.match(warningsFor(['192.0.2.200']), [/The endpoint api.example:6443 is on no host of this run/])
  t.same(warningsFor([PLANES.cp1]), [])
})
