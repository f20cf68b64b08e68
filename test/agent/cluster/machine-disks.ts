// A node's disks, kubelet's thresholds for them, and which logs free-disk takes.
import { utimesSync } from 'node:fs'
import t from 'tap'
import { readDisks, runtimeRoot } from '#agent/kubeadm/disks.ts'
import { readThresholds } from '#agent/kubeadm/eviction.ts'
import { kernel } from '#agent/os/kernel.ts'
import { disks } from '#checks/shared/host/collect.ts'
import { planners } from '../../support/modules.ts'
import { hostWith } from './fake-cluster.ts'

const MIB = 2 ** 20
const CONFIG = '/var/lib/kubelet/config.yaml'
const MOUNTINFO = '/proc/self/mountinfo'
const ROOT = '30 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n'
const flags = (text) => ({ '/etc/default/kubelet': `KUBELET_EXTRA_ARGS="${text}"` })
const mebibytes = (amount) => Buffer.alloc(amount * MIB, 'x')

/** Its disk has 40 MiB, so kubelet evicts below 6. */
async function hostWithFree(t, free, files) {
  t.capture(kernel, 'space', () => ({ bsize: MIB, blocks: 40, bavail: free, bfree: free, files: 1000, ffree: 900 }))
  const host = await hostWith(t, { [MOUNTINFO]: ROOT, '/var/lib/kubelet/': '', '/var/lib/containerd/': '', ...files })
  return { ...host, live: true }
}

t.test("kubelet's thresholds", async (t) => {
  const memoryOnly = 'evictionHard: { memory.available: 1Gi }\n'
  const dropIn = { ...flags('--config-dir=/etc/k'), '/etc/k/1.conf': memoryOnly }
  for (const [name, files, amount] of [
    ['the higher default', {}, 1500],
    ['naming one drops the others', { [CONFIG]: memoryOnly }, undefined],
    ['unless they are merged', { [CONFIG]: `${memoryOnly}mergeDefaultEvictionSettings: true` }, 1500],
    ['or it is in a drop-in', dropIn, 1500],
    ['a quantity', { [CONFIG]: 'evictionHard: { nodefs.available: 1.5Ki }' }, 1536],
    ['a soft one', { [CONFIG]: 'evictionSoft: { nodefs.available: 22.5% }' }, 2250],
    ['switched off', { [CONFIG]: 'evictionHard: { nodefs.available: 0%, imagefs.available: 100% }' }, undefined],
    [
      'a flag wins',
      { [CONFIG]: 'evictionHard: { nodefs.available: 50% }', ...flags('--eviction-hard=imagefs.available<2k') },
      2000,
    ],
  ])
    t.equal(
      readThresholds(await hostWith(t, files))(['nodefs.available', 'imagefs.available'], 10_000)?.amount,
      amount,
      name,
    )
})

t.test('folders, mounts and devices', async (t) => {
  const host = await hostWithFree(t, 20, {
    // The second is hidden by the third.
    [MOUNTINFO]: `${ROOT}31 30 8:32 / /data/images rw - ext4 /dev/sdc rw\n32 30 253:0 / /data rw - ext4 /dev/mapper/vg-data ro\n`,
    '/etc/containerd/config.toml': 'root = "/data/images"\n[plugins.x]\nroot = "/other"\n',
    '/data/images/': '',
    '/sys/dev/block/253:0': { link: '../../devices/virtual/block/dm-0' },
    '/sys/devices/virtual/block/dm-0/slaves/sdb2': { link: '/sys/devices/pci/sdb/sdb2' },
    '/sys/devices/pci/sdb/sdb2/partition': '2',
  })
  t.match(readDisks(host), [
    { mount: '/', holds: { kubelet: '/var/lib/kubelet' }, bytes: { threshold: { amount: 4 * MIB } } },
    { mount: '/data', readOnly: ['runtime'], devices: ['dm-0', 'sdb2', 'sdb'] },
  ])
  const crio = await hostWith(t, flags('--container-runtime-endpoint=unix:///run/crio/crio.sock'))
  t.equal(runtimeRoot(crio), '/var/lib/containers/storage')
})

t.test('free_disk', async (t) => {
  const untouchable = {
    '/var/log/dump.sql': mebibytes(1),
    '/var/log/kafka/00000000000000000000.log': mebibytes(1),
    '/var/log/journal/id/system.journal': mebibytes(1),
    '/var/log/link.log': { link: '/var/lib/containerd/image.log' },
    '/var/lib/containerd/image.log': mebibytes(2),
  }
  const closed = [
    '/var/log/journal/id/system@1-2-3.journal',
    '/var/log/pods/a/b/0.log.20260101-000000.gz',
    '/var/log/syslog.1',
  ]
  const logs = { ...Object.fromEntries(closed.map((path) => [path, mebibytes(1.1)])), '/var/log/app.log': mebibytes(4) }
  const host = await hostWithFree(t, 0, { ...untouchable, ...logs, '/var/log/audit/audit.log': mebibytes(3) })
  for (const [day, path] of closed.entries()) utimesSync(host.root + path, 0, day * 86_400)
  const withFree = (free) =>
    t.capture(kernel, 'space', () => ({ bsize: MIB, blocks: 40, bavail: free, bfree: 9, files: 0 }))
  const plan = async (free, args = {}) => {
    withFree(free)
    const { changes } = await planners.free_disk(args, host)
    return changes.map(({ path, argv }) => path ?? `empty ${argv.at(-1)}`)
  }
  withFree(3)
  t.same(await planners.free_disk({ preflight: true }, host), {})
  t.same(await plan(6), [], 'a disk with room keeps its logs')
  t.same(await plan(5.9), closed.slice(0, 2), 'the oldest, and no more than it takes')
  t.same(await plan(3), ['empty /var/log/app.log', closed[0]], 'one in use, where the others would not do')
  t.same(await plan(0), ['empty /var/log/app.log', ...closed], 'with a smaller margin')

  host.files = (await hostWithFree(t, 0, { ...untouchable, '/var/log/audit/audit.log': mebibytes(3) })).files
  await t.rejects(plan(4, { preflight: true }), { code: 'refused', message: /only audit logs/ })
  t.same(await plan(4, { include_audit_logs: true }), ['empty /var/log/audit/audit.log'])
  t.match(await disks.read({ host }), [{ filling: { bytes: { logsSuffice: 'with audit logs' } } }])
  await t.rejects(plan(0), {
    message: /^\/ lacks 6 MiB.* The largest are \/var\/log\/audit \(3 MiB\), \/var\/lib\/containerd \(2 MiB\)/,
  })
})
