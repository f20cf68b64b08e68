import t from 'tap'
import { marksOnNode } from '#agent/kubeadm/installer.ts'
import { removeMember } from '#modules/kubeadm/reset/leave-etcd/plan.ts'
import { externalEtcdTrouble } from '#modules/kubeadm/reset/members.ts'
import { hostWith } from '../cluster/fake-cluster.ts'
import { endpointAt, ETCD, MANIFESTS, NODES, pointedAt, sampleNode, staticPod } from './sample-reset.ts'

const ADMIN = '/etc/kubernetes/admin.conf'
const VIP = '192.0.2.100'
const KEEPALIVED = { '/etc/keepalived/keepalived.conf': `vrrp_instance A {\n virtual_ipaddress {\n ${VIP}\n }\n}\n` }
const HAPROXY = {
  '/etc/haproxy/haproxy.cfg': 'listen api\n bind *:6443\n server a 192.0.2.12:6444\n server b 192.0.2.13:6444\n',
}
const etcdUnit = (flags = '') => ({
  [ETCD]: undefined,
  '/etc/systemd/system/etcd.service': `[Service]\nExecStart=/bin/etcd --initial-advertise-peer-urls=https://192.0.2.12:2380 ${flags}\n`,
})
const EXTERNAL = { etcd: undefined, configuration: { etcd: { external: {} } } }

async function judge(t, name, files, machine, args) {
  return (await sampleNode(t, name, files, machine)).plan('judge_reset', args)
}

t.test('where the endpoint ends at the node itself, it joins through another control plane', async (t) => {
  for (const address of ['127.0.0.1', '127.0.1.1', '192.0.2.12']) {
    const node = await sampleNode(t, 'cp2', endpointAt(address))
    await node.plan('judge_reset')
    t.equal(node.probes[0], '192.0.2.13:6443', `the proof does not go to ${address}`)
    const join = await node.reset()
    t.match(join['kubeadm.yaml'].discovery, { file: { kubeConfigPath: /discovery.conf$/ }, bootstrapToken: undefined })
    t.equal(join['reset/discovery.conf'].clusters[0].cluster.server, 'https://192.0.2.13:6443')
    t.match(join[ADMIN], 'server: https://192.0.2.13:6443')
    t.equal(node.read(ADMIN), NODES.cp2[ADMIN])
  }
})

t.test('a control plane that others have no way around is refused', async (t) => {
  const literal = { view: { controlPlaneEndpoint: '192.0.2.12:6443' } }
  for (const [files, machine, args, message] of [
    [endpointAt('127.0.0.1'), {}, { independents: [] }, /api.test:6443 leads to cp2 alone/],
    [endpointAt('127.0.0.1'), { silent: ['192.0.2.13'] }, {}, /could not join again.*192.0.2.13/],
    [{}, {}, { dependents: ['w1'] }, /leads to cp2 alone for w1/],
    [{}, literal, { rejoin: false }, /192.0.2.12:6443 leads to cp2 alone/],
    [KEEPALIVED, { vips: [VIP] }, { sharedVips: [VIP] }, /keepalived would not give it up/],
    [{ ...KEEPALIVED, ...HAPROXY }, { vips: [VIP], silent: ['192.0.2.13'] }, {}, /could not join again.*13:6444/],
    [{ [ADMIN]: pointedAt(NODES.cp2[ADMIN], '127.0.0.1:7443') }, {}, {}, /7443, on itself, where nodemend knows of no/],
  ])
    await t.rejects(judge(t, 'cp2', files, machine, args), { code: 'refused', message })
  t.match(await judge(t, 'cp2', {}, literal), { warnings: [/your own clients/] })
  await t.resolves(judge(t, 'cp2', { ...KEEPALIVED, ...HAPROXY }, { vips: [VIP] }), 'haproxy outlasts the reset')
})

t.test("kube-vip's address is given up, and claimed again only after the join", async (t) => {
  const path = `${MANIFESTS}/kube-vip.yaml`
  const files = { [path]: staticPod('kube-vip', { env: [{ name: 'address', value: VIP }] }) }
  const node = await sampleNode(t, 'cp2', files, { vips: [VIP] })
  await t.rejects(node.plan('judge_reset'), { message: /no other host of the inventory can take it/ })
  t.equal((await node.reset({ sharedVips: [VIP] }))[path], undefined)
  t.equal(node.commands[0].line, `ip address delete ${VIP}/32 dev eth0`)
  t.equal(node.read(path), files[path])
})

t.test("a control plane's own checks are tried before the wipe", async (t) => {
  for (const [files, machine, name] of [
    [{}, { cpus: 1 }, 'NumCPU'],
    [{ '/proc/meminfo': 'MemTotal: 1000000 kB\n' }, {}, 'Mem'],
    [{}, { running: false, busy: [10259] }, 'Port-10259'],
  ]) {
    const node = await sampleNode(t, 'cp2', files, machine)
    await t.rejects(node.plan('judge_reset'), { message: `join again: ${name}: `, hint: `preflight_errors=${name}` })
    await t.resolves(node.plan('judge_reset', { ignore_preflight_errors: [name] }))
  }
  await t.resolves(judge(t, 'w1', {}, { cpus: 1 }))
})

t.test("a trial that does not reach kubeadm's checks proves nothing", async (t) => {
  for (const [preflight, message] of [
    [{ rc: 1, stderr: 'unknown flag: --node-name\n' }, /could not check this host: unknown flag/],
    [{ rc: 137 }, /could not check this host: it ended with status 137, and printed nothing/],
  ])
    await t.rejects(judge(t, 'w1', {}, { preflight }), { code: 'refused', message })
})

t.test('a layout that is not understood is refused by name', async (t) => {
  const bare = Object.fromEntries(Object.keys(NODES.w1).flatMap((path) => (/kube/.test(path) ? [[path]] : [])))
  const stranger = { view: { node: undefined } }
  const installers = marksOnNode({ metadata: { annotations: { 'cluster.x-k8s.io/machine': 'w1' } } })
  const machine = { view: { node: { installers } } }
  for (const [name, files, given, message] of [
    ['w1', { ...bare, ...etcdUnit() }, stranger, /w1 is an etcd host/],
    ['w1', { ...bare, ...KEEPALIVED }, stranger, /w1 is a balancer/],
    ['w1', {}, machine, /machine of Cluster API/],
    ['w1', { [ETCD]: NODES.cp1[ETCD] }, {}, /static pod that a join would not bring back/],
    ['cp2', etcdUnit(), { view: { etcd: undefined } }, /join would start another/],
    ['cp2', etcdUnit('--cert-file=/etc/kubernetes/pki/etcd/server.crt'), { view: EXTERNAL }, /which a reset deletes/],
  ])
    await t.rejects(judge(t, name, files, given), { code: 'refused', message })
  await t.resolves(judge(t, 'w1', {}, machine, { allow_cluster_api: true }))
})

t.test('etcd as a unit keeps its data, and the gate applies', async (t) => {
  const files = { ...etcdUnit(), '/var/lib/etcd/member/db': 'data' }
  const node = await sampleNode(t, 'cp2', files, { view: EXTERNAL })
  await node.reset()
  t.equal(node.read('/var/lib/etcd/member/db'), 'data')
  const view = { ...EXTERNAL, externalEtcdTrouble: 'cp3 is down' }
  await t.rejects(judge(t, 'cp2', files, { view }), { message: /cannot safely lose cp2: cp3 is down/ })
  await t.resolves(judge(t, 'w1', {}, { view }))
})

t.test('what a peer makes of the members', async (t) => {
  const base = await hostWith(t, NODES.cp1)
  const identity = { name: 'cp2', peerUrls: [], addresses: ['192.0.2.12'] }
  const peer = ({ ids = [1, 2, 3], learner = 0, down = 0, alarms = [] }) => {
    const urls = (id) => [`https://192.0.2.1${id}:2380`]
    const isDown = (url) => url === urls(down)[0]
    const etcd = {
      members: async () =>
        ids.map((id) => ({
          id: `${id}`,
          name: `cp${id}`,
          peerUrls: urls(id),
          clientUrls: urls(id),
          learner: id === learner,
        })),
      health: async (url) => (isDown(url) ? 'no answer' : alarms.length === 0 || 'ALARM'),
      status: async (url) => ({ memberId: '1', leader: isDown(url) ? undefined : '1' }),
      alarms: async () => alarms.map(([memberId, alarm = 'CORRUPT']) => ({ memberId, alarm })),
    }
    return { ...base, etcd: () => etcd, api: () => ({ get() {} }) }
  }
  const steps = async (state) =>
    (await removeMember(identity, peer(state))).changes.map((change) =>
      change.alarm ? change : (change.method ?? change.id),
    )
  const disarming = { kind: 'etcd-disarm', id: '2', alarm: 'CORRUPT' }

  await t.rejects(steps({ learner: 3 }), { message: /cp3 is a learner/ })
  t.same(await steps({ learner: 2 }), ['snapshot', '2'], "the node's own learner goes")
  t.same(await steps({ alarms: [['2']] }), ['snapshot', '2', disarming])
  t.same(await steps({ ids: [1, 3], alarms: [['2']] }), [disarming], 'a run that was broken off carries on')
  for (const state of [
    { alarms: [['3']] },
    { alarms: [['0']] },
    { alarms: [['2', 'NOSPACE']] },
    { alarms: [['2']], down: 3 },
  ])
    await t.rejects(steps(state), { message: /cannot safely lose cp2/ })

  t.match(await externalEtcdTrouble(peer({ down: 3 }), identity), /cp3 is not healthy/)
  t.equal(await externalEtcdTrouble(peer({ down: 2 }), identity), undefined)
})
