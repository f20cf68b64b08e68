// restore-etcd on folders, with the files of a real etcd. The lab shows that the result runs.
import { createHash, X509Certificate } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { filesOver } from '#agent/os/files.ts'
import { Disk } from '#agent/os/disk.ts'
import { packBackup } from '#lib/etcd/backup-format.ts'
import { Bolt } from '#lib/etcd/bolt.ts'
import { clusterIdOf } from '#lib/etcd/cluster-id.ts'
import { readState } from '#lib/etcd/database.ts'
import { collect } from '#lib/pieces.ts'
import { readControlPlaneFiles } from '#modules/kubeadm/backups/cluster-backup/control-plane-files.ts'
import { nodemend } from '../../support/cli.ts'
import { sampleCluster } from '../../support/sample-cluster.ts'
import { inMemory, MEMBER_FILES, overwritten, RECORDED, WAL } from '../../support/sample-etcd.ts'
import { scratch } from '../../support/tree.ts'
import { sampleOf } from './sample.ts'

const [API_SERVER, ETCD] = ['kube-apiserver', 'etcd'].map((name) => `/etc/kubernetes/manifests/${name}.yaml`)
const [CA, KEYS] = ['/etc/kubernetes/pki/ca.crt', '/etc/kubernetes/pki/encryption.json']
const SNAPSHOT = RECORDED['earlier.db']
const SAMPLE = sampleCluster({ workers: {} }).cp1
const ENCRYPTING = {
  [API_SERVER]: SAMPLE[API_SERVER].replace('- kube-apiserver\n', `$&    - --encryption-provider-config=${KEYS}\n`),
  [KEYS]: RECORDED['encryption.json'],
}
const CP1 = { ...SAMPLE, ...ENCRYPTING, ...MEMBER_FILES, [CA]: RECORDED['ca.crt'] }
const FRESH = {
  '/etc/hostname': 'spare\n',
  '/etc/hosts': '',
  '/lib/systemd/system/kubelet.service': '[Service]\nExecStart=/usr/bin/kubelet\n',
  '/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf':
    SAMPLE['/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf'],
}

const withChecksum = (bytes) => Buffer.concat([bytes, createHash('sha256').update(bytes).digest()])
const dir = scratch(t, {
  'earlier.db': SNAPSHOT,
  'cut.db': SNAPSHOT.subarray(0, -32),
  'altered.db': overwritten(SNAPSHOT, 50_000, 1),
  'rotten.db': withChecksum(overwritten(SNAPSHOT.subarray(0, -32), 8192, 100_000)),
})
const backup = (name) => ['-e', `backup=${join(dir, name)}`]
const stateOf = (root, folder = 'member') =>
  readState(new Bolt(inMemory(readFileSync(join(root, '/var/lib/etcd', folder, 'snap/db')))))
const messages = ({ events }) => events.flatMap(({ message }) => message ?? []).join('\n')

t.test('a restore sets the old data aside, and a rollback brings it back', async (t) => {
  const cluster = sampleOf(t, { cp1: CP1 })
  const [root, before] = [cluster.roots.cp1, stateOf(cluster.roots.cp1)]
  const run = await cluster.run('restore-etcd', {}, ...backup('earlier.db'))
  t.same([run.status, run.errors], [0, []])
  t.match(
    messages(run),
    /earlier\.db is .* old: from 2026-12-31.*\nCreated since, and lost: pods 2\.\n.*podtemplates 1\.\n.*podtemplates 4\./,
  )
  t.match(stateOf(root), { revision: before.revision + 1e9, members: [{ name: 'cp1' }] })
  const aside = readdirSync(join(root, '/var/lib/etcd')).find((name) => name.startsWith('member.before-'))
  t.same(stateOf(root, aside), before)
  t.ok(existsSync(join(root, ETCD)), 'etcd is not held')

  t.equal((await nodemend(['rollback', 'last', '--yes'])).status, 0)
  t.same(stateOf(root), before)
  await cluster.run('restore-etcd', {}, '-e', 'backup=cp1:/var/lib/etcd/member')
  t.equal(stateOf(root).revision, before.revision + 2e9, 'no revision is used twice')
})

t.test('what does not fit is refused, and nothing changes', async (t) => {
  const keysWith = (edit) => ({ [KEYS]: edit(RECORDED['encryption.json'].toString()) })
  const otherKey = (number) =>
    keysWith((text) => text.replace(btoa(`${number}`.padStart(32, '0')), btoa('x'.repeat(32))))
  const image = (tag) => ({ [ETCD]: SAMPLE[ETCD].replace(/etcd:\d\S+/, `etcd:${tag}`) })
  const cases = [
    ['cut.db', {}, /does not end in a checksum/],
    ['altered.db', {}, /does not match its checksum/],
    ['rotten.db', {}, /holds a damaged database/],
    ['absent.db', {}, /is neither on this machine nor on cp1/],
    ['earlier.db', { [CA]: SAMPLE[CA] }, /is a backup of another cluster/],
    ['earlier.db', { [API_SERVER]: SAMPLE[API_SERVER] }, /the API server has no --encryption-provider-config/],
    ...['aescbc', 'aesgcm', 'secretbox'].map((cipher, at) => [
      'earlier.db',
      otherKey(at + 1),
      `the ${cipher} key key1`,
    ]),
    ['earlier.db', image('3.4.13-0'), /is of etcd 3\.5\.0, which etcd 3\.4\.13 cannot read/],
    ['earlier.db', image('3.7.0-0'), /restores etcd 3\.4 to 3\.6/],
  ]
  for (const [name, files, refusal] of cases) {
    const cluster = sampleOf(t, { cp1: { ...CP1, ...files } })
    const before = cluster.state()
    t.match((await cluster.run('restore-etcd', {}, ...backup(name))).errors, [refusal])
    t.ok(JSON.stringify(cluster.state()) === JSON.stringify(before))
  }
})

t.test('recover-etcd-quorum tells damage from the files, and points to a restore', async (t) => {
  for (const [path, damage, fault] of [
    [WAL, [3000, 100], /its log is damaged \(in 0.*wal, the record at byte/],
    ['member/snap/db', [8192, 200_000], /its database is damaged/],
  ]) {
    const cluster = sampleOf(t, { cp1: { ...CP1, [`/var/lib/etcd/${path}`]: overwritten(RECORDED[path], ...damage) } })
    t.match((await cluster.run('recover-etcd-quorum')).errors, [fault])
  }
})

t.test('a fresh host becomes the lost control plane, at a new address', async (t) => {
  const lost = sampleOf(t, { cp1: { ...SAMPLE, ...ENCRYPTING } }).roots.cp1
  const { files } = readControlPlaneFiles({
    files: filesOver(new Disk(lost), { user: '/', login: '/', of: () => undefined }),
  })
  const about = {
    created: new Date().toISOString(),
    cluster: clusterIdOf(new X509Certificate(SAMPLE[CA])),
    revision: 1,
    etcdVersion: '3.5.16',
    host: 'cp1',
    node: 'cp1',
    address: '192.0.2.11',
    members: [],
  }
  writeFileSync(
    join(dir, 'archive.tar'),
    await collect(packBackup({ about, files, snapshot: { size: SNAPSHOT.length, pieces: [SNAPSHOT] } })),
  )

  const two = sampleOf(t, { a: FRESH, b: FRESH })
  t.match((await two.run('restore-etcd', {}, ...backup('archive.tar'))).errors, [/can be rebuilt on a, b/])
  const cluster = sampleOf(t, { spare: FRESH })
  const run = await cluster.run('restore-etcd', { spare: 'node_ip=192.0.2.50' }, ...backup('archive.tar'))
  t.same([run.status, run.errors], [0, []])
  t.same(
    [CA, KEYS].map((path) => cluster.read('spare', path)),
    [SAMPLE[CA], ENCRYPTING[KEYS].toString()],
  )
  t.match(cluster.read('spare', API_SERVER), '--advertise-address=192.0.2.50')
  t.match(cluster.read('spare', '/var/lib/kubelet/kubeadm-flags.env'), '--hostname-override=cp1')
  t.match(stateOf(cluster.roots.spare).members, [{ name: 'cp1', peerUrls: ['https://192.0.2.50:2380'] }])
})
