import { X509Certificate } from 'node:crypto'
import t from 'tap'
import { addressMapping } from '../../../controller/actions/addresses/mapping.ts'
import * as layouts from '../../support/sample-layouts.ts'
import { sampleOf } from './sample.ts'

const { ETCD_HOSTS, ETCD_SSL, MANIFESTS, PLANES, VIP } = layouts
const moved = (address) => address.replace('192.0.2.', '198.51.100.')
const movingAll = (hosts) =>
  Object.fromEntries(Object.entries(hosts).map(([name, old]) => [name, `node_ip=${moved(old)}`]))
const addressesIn = (text) => [...new Set(text.match(/(?:192\.0\.2|198\.51\.100)\.\d+/g))].sort()
const namesIn = (pem) => addressesIn(new X509Certificate(pem).subjectAltName)
/** Each host costs an agent's start. */
const only = (trees, ...hosts) => Object.fromEntries(hosts.map((name) => [name, trees[name]]))
const NEW_PLANES = Object.values(PLANES).map(moved)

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
  t.same((await cluster.run('change-node-ip', movingAll(PLANES))).changed, [])
})

t.test('etcd on hosts of its own moves, and the API servers follow', async (t) => {
  const kinds = {
    units: [layouts.kubespray({ members: ETCD_HOSTS }), '/etc/etcd.env', `${ETCD_SSL}/member-e2.pem`],
    'static pods': [layouts.externalEtcd(), `${MANIFESTS}/etcd.yaml`, '/etc/kubernetes/pki/etcd/peer.crt'],
  }
  for (const [kind, [trees, settings, certificate]] of Object.entries(kinds)) {
    const cluster = sampleOf(t, only(trees, 'cp3', ...Object.keys(ETCD_HOSTS)))
    t.same((await cluster.run('change-node-ip', movingAll(ETCD_HOSTS))).errors, [], kind)
    t.notMatch(cluster.read('e2', settings), '192.0.2.3')
    t.ok(namesIn(cluster.read('e2', certificate)).includes(moved(ETCD_HOSTS.e2)))
    const servers = Object.values(ETCD_HOSTS).map((address) => `https://${moved(address)}:2379`)
    t.match(cluster.read('cp3', `${MANIFESTS}/kube-apiserver.yaml`), `--etcd-servers=${servers.join()}\n`)
  }
})

t.test('the backends of every kind of balancer move, and a VIP stays', async (t) => {
  const hosts = movingAll({ cp2: PLANES.cp2 })
  const backends = [PLANES.cp1, PLANES.cp3, moved(PLANES.cp2)]
  for (const [trees, host, path] of [
    [layouts.kubeKey(4), 'w1', '/etc/kubekey/haproxy/haproxy.cfg'],
    [layouts.sealos(), 'w1', `${MANIFESTS}/kube-sealos-lvscare.yaml`],
    [layouts.behindVip({ apart: true }), 'lb', '/etc/haproxy/haproxy.cfg'],
  ]) {
    const cluster = sampleOf(t, only(trees, 'cp1', 'cp2', host))
    t.same((await cluster.run('change-node-ip', hosts)).errors, [])
    t.same(addressesIn(cluster.read(host, path)), backends, path)
    if (host === 'lb') t.same(addressesIn(cluster.read('lb', '/etc/keepalived/keepalived.conf')), [VIP])
  }
})

t.test("kube-vip's BGP address moves, and its VIP stays", async (t) => {
  const { cp1 } = layouts.behindVip({ apart: true })
  const env = Object.entries({ address: VIP, bgp_routerid: PLANES.cp1 }).map(([name, value]) => ({ name, value }))
  const path = `${MANIFESTS}/kube-vip.yaml`
  const cluster = sampleOf(t, { cp1: { ...cp1, [path]: layouts.staticPod('kube-vip', { env }) } })
  t.same((await cluster.run('change-node-ip', movingAll({ cp1: PLANES.cp1 }))).errors, [])
  t.same(addressesIn(cluster.read('cp1', path)), [VIP, moved(PLANES.cp1)])
})

t.test('what it does not understand stops it before any host is changed', async (t) => {
  const without = (host, path) => {
    const trees = layouts.kubespray()
    delete trees[host][path]
    return trees
  }
  const envoy = without('w1', '/etc/nginx/nginx.conf')
  for (const [trees, refusal, ...args] of [
    [
      without('cp2', '/etc/systemd/system/etcd.service'),
      /etcd at 192.0.2.12, which cp2 had, but it runs there neither/,
    ],
    [envoy, /w1 reaches the API at localhost:6443, through a program that is not nginx/],
    [without('cp1', `${ETCD_SSL}/ca-key.pem`), /member-cp\d.pem must be reissued, and .*ca-key.pem is missing/],
    [layouts.kubespray(), /no one endpoint to move/, '-e', 'control_plane_endpoint=api.example'],
  ]) {
    const cluster = sampleOf(t, only(trees, 'cp1', 'cp2', 'w1'))
    const before = cluster.state()
    const { status, errors } = await cluster.run('change-node-ip', movingAll({ cp2: PLANES.cp2 }), ...args)
    t.match({ status, error: errors[0] }, { status: 1, error: refusal })
    t.same(cluster.state(), before)
  }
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
