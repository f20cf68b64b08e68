import { X509Certificate } from 'node:crypto'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { addressMapping } from '#modules/kubeadm/addresses/address-mapping/action.ts'
import { trustHostKey } from '#modules/kubeadm/addresses/trust-host-key/action.ts'
import { writeTree } from '../../support/tree.ts'
import { sample } from './sample.ts'

const [A, B, C, D] = ['192.0.2.11', '192.0.2.12', '192.0.2.21', '192.0.2.50']
const node = (name, wanted, more = {}) => ({
  name,
  wanted: [wanted].flat(),
  held: [wanted].flat(),
  previous: [],
  recorded: [],
  hinted: [],
  control_plane: false,
  ...more,
})
const plane = (name, old, wanted, more) =>
  node(name, wanted, { control_plane: true, recorded: [old], peer: { address: old, port: '2380' }, ...more })
const mappingOf = (nodes, more) => addressMapping({ nodes, ...more }).result.mapping
const movesOf = ({ pairs }) => pairs.map(({ node, from, to }) => `${node} ${from} ${to}`)

t.test('the mapping', async (t) => {
  const swap = mappingOf([plane('cp1', A, B), plane('cp2', B, A)])
  const cases = {
    'nothing has moved': [[plane('cp1', A, A), node('w1', C, { hinted: [C] })], []],
    '/etc/hosts gives a worker away': [[node('w1', D, { hinted: [C] })], [`w1 ${C} ${D}`]],
    'but not by an address that it still holds': [[node('w1', D, { hinted: [C], held: [C, D] })], []],
    "nor by another node's": [[plane('cp1', A, A), node('w1', D, { hinted: [A] })], []],
    'workers swap': [
      [node('w1', D, { hinted: [C] }), node('w2', C, { hinted: [D] })],
      [`w1 ${C} ${D}`, `w2 ${D} ${C}`],
    ],
    'the cluster knows better': [
      [node('w1', D, { hinted: [B] })],
      [`w1 ${C} ${D}`],
      { in_cluster: { w1: { internal: [C], hinted: [] } } },
    ],
    'previous_ip knows best': [[node('w1', D, { hinted: [B], previous: [C] })], [`w1 ${C} ${D}`]],
    'only the family that moved': [
      [node('w1', [C, '2001:db8::2'], { recorded: [C, '2001:db8::1'] })],
      ['w1 2001:db8::1 2001:db8::2'],
    ],
    'an unfinished swap is adopted, though the files are new': [
      [plane('cp1', B, B, { saved: swap }), plane('cp2', B, A)],
      movesOf(swap),
    ],
    'a finished swap is not repeated for previous_ip': [
      [
        ['cp1', A, B],
        ['cp2', B, A],
      ].map(([name, old, now]) => plane(name, now, now, { previous: [old], saved: { ...swap, stage: 'finished' } })),
      [],
    ],
    'nor is one that was made by hand': [
      [plane('cp1', B, B, { previous: [A] }), plane('cp2', A, A, { previous: [B] })],
      [],
    ],
  }
  for (const [name, [nodes, moves, more]] of Object.entries(cases)) t.same(movesOf(mappingOf(nodes, more)), moves, name)

  t.match(swap, { bridge: true, takeover: true }, 'members that swap go by the spare port')
  t.match(
    mappingOf([plane('cp1', A, C), plane('cp2', B, D)]),
    { bridge: true, takeover: false },
    'all members need a bridge',
  )
  t.match(mappingOf([plane('cp1', A, A), plane('cp2', B, D)]), { bridge: false }, 'one that stayed is bridge enough')
  t.match(mappingOf([plane('cp1', A, D)]), { bridge: false }, 'a single member needs none')
  t.throws(() => mappingOf([node('w1', D), node('w2', D)]), /w1 and w2 are both to have 192.0.2.50/)
  t.throws(() => mappingOf([plane('cp1', A, [], { held: [D] })]), /cp1 no longer holds 192.0.2.11/)
})

t.test('a provisional host key is pinned only for the node that had that address', async (t) => {
  const mapping = mappingOf([plane('cp1', A, B), plane('cp2', B, A)])
  const trust = async (host, found, knownFor) => {
    let pinned = false
    const provisional = { knownAs: (address) => address === knownFor, pin: () => (pinned = true) }
    await trustHostKey({ node: found, mapping, patient: true }, { host, connection: async () => ({ provisional }) })
    return pinned
  }
  t.equal(await trust('cp1.example', plane('cp1', A, B), A), true)
  await t.rejects(trust('cp1', plane('cp2', B, A), B), /the machine is the node cp2/)
  await t.rejects(trust('cp1', plane('cp1', A, B), C), /not under 192.0.2.11/)
  t.equal(await trust('w1', node('w1', D), C), false, 'a worker waits for the cluster to speak')
})

t.test('a swap that breaks off is finished by the next run, and never undone', async (t) => {
  const cluster = sample(t, { controlPlanes: { cp1: A, cp2: B }, workers: { w1: C }, nodeIp: true })
  writeTree(cluster.roots.w1, { '/etc/cloud/cloud.cfg': 'manage_etc_hosts: true\n' })
  const hosts = { cp1: `node_ip=${B} previous_ip=${A}`, cp2: `ip=${A} previous_ip=${B}`, w1: `ansible_host=${D}` }
  t.equal((await cluster.run('change-node-ip', hosts, '--limit', 'cp1,cp2')).status, 0)

  const { errors, events } = await cluster.run('change-node-ip', hosts)
  t.same(errors, [])
  for (const host of ['cp1', 'cp2', 'w1']) t.match(cluster.read(host, '/etc/hosts'), `${B} cp1\n${A} cp2\n${D} w1\n`)
  t.match(
    cluster.read('cp2', '/etc/kubernetes/manifests/etcd.yaml'),
    `--initial-cluster=cp1=https://${B}:2380,cp2=https://${A}:2380`,
  )
  t.match(cluster.read('w1', '/etc/kubernetes/kubelet.conf'), `server: https://${B}:6443`)
  t.match(cluster.read('w1', '/var/lib/kubelet/kubeadm-flags.env'), `--node-ip=${D} `)
  const peer = new X509Certificate(cluster.read('cp1', '/etc/kubernetes/pki/etcd/peer.crt'))
  t.same([peer.checkIP(B), peer.checkIP(A)], [B, undefined])
  t.ok(events.some(({ message }) => message?.startsWith('cloud-init writes /etc/hosts')))
  t.same((await cluster.run('change-node-ip', hosts)).changed, [])
})

t.test('IPv6, with the endpoint moving to a name', async (t) => {
  const cluster = sample(t, { controlPlanes: { cp1: '2001:db8::11' }, workers: {} })
  const { errors, events } = await cluster.run(
    'change-node-ip',
    { cp1: 'node_ip=2001:0DB8:0::50' },
    '-e',
    'control_plane_endpoint=api.example',
  )
  t.same(errors, [])
  t.match(events.at(-2).message, /--server=https:\/\/api.example:6443\n.*\n +nodemend drift --record -i /)
  t.match(cluster.read('cp1', '/etc/kubernetes/admin.conf'), 'server: https://api.example:6443')
  t.match(cluster.read('cp1', '/etc/kubernetes/scheduler.conf'), 'server: https://[2001:db8::50]:6443')
  t.notMatch(cluster.read('cp1', '/etc/kubernetes/manifests/kube-apiserver.yaml'), '2001:db8::11')
  t.ok(new X509Certificate(cluster.read('cp1', '/etc/kubernetes/pki/apiserver.crt')).checkHost('api.example'))
})

t.test('a CA key that no host has stops it before any host is changed', async (t) => {
  const cluster = sample(t, { controlPlanes: { cp1: A, cp2: B } })
  for (const host of ['cp1', 'cp2']) rmSync(join(cluster.roots[host], '/etc/kubernetes/pki/etcd/ca.key'))
  const before = cluster.state()
  const { status, errors } = await cluster.run('change-node-ip', {
    cp1: 'node_ip=192.0.2.61',
    cp2: 'node_ip=192.0.2.62',
  })
  t.equal(status, 1)
  t.match(errors, [/etcd\/ca.key is missing/])
  t.same(cluster.state(), before)
})
