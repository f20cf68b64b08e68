// What prepare-node and its checks read from a host, and what the repair plans for it.
import { watch } from 'node:fs'
import t from 'tap'
import { neededModules } from '#agent/kubeadm/kernel-modules.ts'
import { readLimits } from '#agent/kubeadm/limits.ts'
import { networkSysctls, protectedSysctls } from '#agent/kubeadm/sysctls.ts'
import { processTable } from '#agent/os/process-table.ts'
import { denials } from '#checks/selinux-denial/collect.ts'
import { kernelLog } from '#checks/shared/host/collect.ts'
import { planners } from '../../support/modules.ts'
import { scratch } from '../../support/tree.ts'
import { hostWith } from './fake-cluster.ts'

const CONFIG = '/var/lib/kubelet/config.yaml'
const NODE = { '/etc/kubernetes/kubelet.conf': '' }
const FLANNEL = { ...NODE, '/etc/cni/net.d/10-flannel.conflist': '{"name":"cbr0","plugins":[{"type":"flannel"}]}' }
const UNITS = '/etc/systemd/system'
const RUNNING = 'LoadState=loaded\nActiveState=active\nUnitFileState=enabled\nResult=success\n'

/** `answers` has what systemctl shows of a unit, and what `journalctl` prints. */
async function liveHost(t, files, answers = {}) {
  const host = await hostWith(t, files)
  const query = async (argv) => ({
    rc: 0,
    stdout: answers[argv[0]] ?? answers[argv.at(-1).replace('.service', '')] ?? RUNNING,
  })
  // As root, it would ask this machine's own systemd.
  return { ...host, live: true, user: { uid: 1 }, query }
}

const told = ({ changes }) =>
  changes.map(({ kind, path, content, argv, action, name = '' }) =>
    kind === 'write' ? `${path}: ${content}` : (argv?.join(' ') ?? `${action ?? kind} ${path ?? name}`.trim()),
  )

t.test('the line that has the last word at boot', async (t) => {
  const [ON, OFF] = ['net.ipv4.ip_forward = 1\n', 'net.ipv4.ip_forward=0\n']
  for (const [name, files, value] of [
    ['names count, not folders', { '/etc/sysctl.d/10-k8s.conf': ON, '/usr/lib/sysctl.d/50-os.conf': OFF }, '0'],
    [
      '/etc hides the same name',
      { '/etc/sysctl.d/50-os.conf': { link: '/dev/null' }, '/usr/lib/sysctl.d/50-os.conf': OFF },
    ],
    ['another ending', { '/etc/sysctl.d/k8s.conf': ON, '/etc/sysctl.d/zz.conf.bak': OFF }, '1'],
    ['sysctl.conf needs its link', { '/etc/sysctl.d/10.conf': ON, '/etc/sysctl.conf': OFF }, '1'],
    ['and has its place', { '/etc/sysctl.d/99-sysctl.conf': { link: '../sysctl.conf' }, '/etc/sysctl.conf': OFF }, '0'],
    ['its other name', { '/etc/sysctl.d/a.conf': `${ON}-net/ipv4/conf/all/forwarding = 0\r\n` }, '0'],
    ['a wildcard', { '/etc/sysctl.d/a.conf': `${ON}net.ipv4.conf.*.forwarding = 0\n` }, '0'],
    [
      'with an exception',
      { '/etc/sysctl.d/a.conf': `${ON}net.ipv4.conf.*.forwarding = 0\n-net.ipv4.conf.all.forwarding\n` },
      '1',
    ],
    ['comments', { '/etc/sysctl.d/a.conf': `net.ipv4.ip_forward = 1 # pods\n; ${OFF}` }, '1'],
  ])
    t.equal(networkSysctls(await hostWith(t, { ...NODE, ...files }))[0].atBoot?.value, value, name)
  const ipv6 = await hostWith(t, { ...NODE, [CONFIG]: 'clusterDNS: ["fd00::a"]' })
  t.match(networkSysctls(ipv6), [{ name: 'net.ipv6.conf.all.forwarding' }])
})

t.test('prepare_sysctls', async (t) => {
  const holder = { pid: '1', uid: 0, descriptors: 130, inotifyInstances: 126, inotifyWatches: 9 }
  t.capture(processTable, 'holdings', () => [holder, { ...holder, uid: 1000 }])
  const plan = async (files) =>
    planners.prepare_sysctls({}, await liveHost(t, { ...NODE, '/etc/sysctl.d/': '', ...files }))
  const forwarding = (value) => ({ '/proc/sys/net/ipv4/ip_forward': `${value}\n` })
  t.same(told(await plan(forwarding(1))), [], 'what the CNI has set is left to it')
  t.same(
    told(
      await plan({
        ...forwarding(0),
        '/etc/sysctl.d/99-sysctl.conf': { link: '../sysctl.conf' },
        '/etc/sysctl.conf': '# CIS\r\nnet.ipv4.ip_forward\t=  0\r\nvm.swappiness=1',
      }),
    ),
    ['/etc/sysctl.conf: # CIS\r\nnet.ipv4.ip_forward\t=  1\r\nvm.swappiness=1', 'sysctl -w net.ipv4.ip_forward=1'],
  )
  t.same(told(await plan({ ...forwarding(1), '/usr/lib/sysctl.d/99-os.conf': 'net.ipv4.ip_forward=0' })), [
    '/etc/sysctl.d/99-os_nodemend.conf: net.ipv4.ip_forward = 1\n',
  ])
  const limits = await plan({
    '/proc/sys/fs/inotify/max_user_instances': '128\n',
    '/proc/sys/fs/inotify/max_user_watches': '8192\n',
    '/proc/sys/net/netfilter/nf_conntrack_max': '262144\n',
    '/proc/sys/net/netfilter/nf_conntrack_count': '262000\n',
    '/etc/modules-load.d/': '',
  })
  t.same(told(limits), [
    '/etc/sysctl.d/90-nodemend.conf: fs.inotify.max_user_instances = 8192\nnet.netfilter.nf_conntrack_max = 524288\n',
    '/etc/modules-load.d/nodemend.conf: nf_conntrack\n',
    'sysctl -w fs.inotify.max_user_instances=8192',
    'sysctl -w net.netfilter.nf_conntrack_max=524288',
  ])
  t.same(limits.changes[2].undo.argv, ['sysctl', '-w', 'fs.inotify.max_user_instances=128'])
  const guarded = await plan({ [CONFIG]: 'protectKernelDefaults: true', '/proc/sys/vm/overcommit_memory': '0\n' })
  t.match(
    [told(guarded), guarded.result],
    [[/kernel.panic = 10/, 'sysctl -w vm.overcommit_memory=1'], { frees_kubelet: true }],
  )
})

t.test('what protectKernelDefaults loses at boot', async (t) => {
  const host = await hostWith(t, {
    [CONFIG]: 'protectKernelDefaults: true',
    '/proc/cmdline': 'ro panic=10',
    '/etc/sysctl.d/a.conf': 'vm.panic_on_oom=1',
  })
  t.same(
    protectedSysctls(host).flatMap(({ name, isLostAtBoot }) => (isLostAtBoot ? name : [])),
    ['vm.overcommit_memory', 'vm.panic_on_oom'],
  )
})

t.test("limits: this process's own descriptors, and the line that kubelet has ended with", async (t) => {
  const watcher = watch(scratch(t))
  const own = [...processTable.holdings()].find(({ pid }) => pid === String(process.pid))
  watcher.close()
  t.ok(own.inotifyInstances >= 1 && own.inotifyWatches >= 1 && own.descriptors > 3)

  t.capture(processTable, 'holdings', () => [])
  const now = Date.now() / 1000
  const journalctl = `${now} w1 systemd[1]: kubelet.service: Failed with result 'exit-code'.
${now} w1 kubelet[7]: E0215 "Failed to start cAdvisor" err="inotify_add_watch /sys/fs/cgroup/cpu: no space left on device"\n`
  const files = { '/proc/sys/fs/inotify/max_user_instances': '128', '/proc/sys/fs/inotify/max_user_watches': '8192' }
  const refused = async (kubelet) =>
    (await readLimits(await liveHost(t, files, { kubelet, journalctl }))).flatMap(({ setting, refusal }) =>
      refusal ? setting : [],
    )
  t.same(await refused('ActiveState=activating\nResult=exit-code'), ['fs.inotify.max_user_watches'])
  t.same(await refused(RUNNING), [], 'it says nothing once kubelet runs')
})

t.test("the runtime's open files are counted even if the walk over all processes has not reached it", async (t) => {
  t.capture(processTable, 'holdings', () => [])
  const files = {
    '/sys/fs/cgroup/system.slice/containerd.service/cgroup.procs': '5\n7\n9\n',
    '/proc/7/comm': 'containerd-shim\n',
    '/proc/9/comm': 'containerd\n',
    '/proc/9/limits': 'Max open files            2                    20000                files\n',
    '/proc/9/fd/0': '',
    '/proc/9/fd/1': '',
  }
  const limits = await readLimits(await liveHost(t, files, { kubelet: RUNNING }))
  t.same(limits, [{ setting: 'LimitNOFILE', unit: 'containerd', used: 2, max: 2 }])
})

t.test('who loads br_netfilter', async (t) => {
  const loaded = { ...FLANNEL, '/proc/modules': 'br_netfilter 32768 0 - Live\n', '/proc/sys/net/bridge/': '' }
  const script = {
    [`${UNITS}/multi-user.target.wants/prep.service`]: '',
    [`${UNITS}/prep.service`]: '[Service]\nExecStart=/bin/sh /opt/prep.sh\n',
    '/opt/prep.sh': 'modprobe br_netfilter\n',
  }
  for (const [name, files, expected] of [
    ['nobody', { ...loaded, '/etc/modules-load.d/k8s.conf': '# br_netfilter\n' }, [false]],
    ['a file', { ...loaded, '/usr/lib/modules-load.d/k8s.conf': 'overlay\r\nbr-netfilter\r\n' }, [true]],
    ['the kernel line', { ...loaded, '/proc/cmdline': 'ro modules_load=a,br_netfilter' }, [true]],
    ['a unit', { ...loaded, [`${UNITS}/crio.service`]: 'ExecStartPre=-/sbin/modprobe br_netfilter' }, [true]],
    ["a unit's script", { ...loaded, ...script }, [true]],
    ['it is built in', { ...loaded, '/proc/modules': '' }, []],
    ['the CNI routes', { ...loaded, '/etc/cni/net.d/05-cilium.conf': '{"name":"c","type":"cilium-cni"}' }, []],
  ])
    t.same(
      neededModules(await hostWith(t, files)).map(({ returns }) => returns),
      expected,
      name,
    )
  const bare = await liveHost(t, {
    '/etc/modules-load.d/': '',
    '/etc/modprobe.d/a.conf': 'blacklist br_netfilter\nblacklist sctp\n',
  })
  t.same(told(planners.prepare_modules({}, bare)), [
    '/etc/modprobe.d/a.conf: #blacklist br_netfilter\nblacklist sctp\n',
    '/etc/modules-load.d/nodemend.conf: br_netfilter\n',
    'modprobe overlay',
    'modprobe br_netfilter',
  ])
})

t.test('prepare_swap', async (t) => {
  const files = {
    '/etc/fstab': '# disks\r\nUUID=a-b\tnone\tswap\tsw\t0 0\r\n/swap.img none swap sw 0 0\n/dev/sdb2 none swap\n',
    '/proc/swaps': 'Filename Type Size Used Priority\n/my\\040swap file 4194300 0 -2\n',
    [`${UNITS}/swap.target.wants/var-swap.swap`]: '',
    '/usr/lib/systemd/zram-generator.conf': '[zram0]\n[zram1]\nmount-point = /tmp\n',
  }
  t.same(told(planners.prepare_swap({}, await liveHost(t, files))), [
    '/etc/fstab: # disks\r\nUUID=a-b\tnone\tswap\tsw,noauto\t0 0\r\n#/swap.img none swap sw 0 0\n/dev/sdb2 none swap defaults,noauto\n',
    'daemon-reload',
    'swapoff /my swap',
    'disable var-swap.swap',
    'mask dev-zram0.swap',
  ])
  t.same(told(planners.prepare_swap({}, await liveHost(t, { ...files, [CONFIG]: 'failSwapOn: false' }))), [])
  const lost = { ...files, ...NODE, '/etc/default/kubelet': `KUBELET_EXTRA_ARGS=--config=${CONFIG}` }
  t.same(told(planners.prepare_swap({}, await liveHost(t, lost))), [], 'the lost file may have allowed it')
})

t.test('prepare_units', async (t) => {
  t.capture(processTable, 'holdings', () => [])
  const plan = async (files, answers) => planners.prepare_units({}, await liveHost(t, files, answers))
  const disabled = (more) => `LoadState=loaded\nUnitFileState=disabled\n${more}`
  const stopped = {
    kubelet: disabled('ActiveState=inactive\nWantedBy=multi-user.target'),
    containerd: 'LoadState=masked\nActiveState=inactive',
  }
  const ofRuntime = ['unmask containerd', 'enable containerd', 'start containerd']
  t.same(told(await plan(NODE, stopped)), [...ofRuntime, 'enable kubelet', 'start kubelet'])
  t.same(told(await plan({}, stopped)), [...ofRuntime, 'enable kubelet'], 'before a join, kubeadm starts kubelet')
  t.same(told(await plan(NODE, { containerd: disabled('ActiveState=active\nWantedBy=kubelet.service') })), [])
  t.match(await plan({}, { kubelet: 'LoadState=not-found\nActiveState=inactive' }), {
    warnings: [/kubelet is not installed/],
  })
})

t.test("the kernel's log and SELinux", async (t) => {
  const now = Math.floor(Date.now() / 1000)
  const said = (age, text) => `${now - age}.000000 w1 kernel: ${text}\n`
  const flood = Array.from({ length: 50 }, (_, at) => said(5, `I/O error, dev sdb, sector ${at}`)).join('')
  const journalctl = flood + said(9, '[UFW BLOCK] IN=eth0') + said(60, 'Out of memory: Killed process 7 (etcd)')
  const { lines } = await kernelLog.read({ host: await liveHost(t, {}, { journalctl }) })
  t.match(
    lines.map(({ text }) => text),
    [/Killed process/, /sector 2$/, /sector 1$/, /sector 0$/],
  )

  const denied = (age, name, permissive) =>
    `type=AVC msg=audit(${now - age}.123:45): avc:  denied  { write } for  pid=2103 comm="${name}" tclass=dir permissive=${permissive}\n`
  const audit = { '/var/log/audit/audit.log': denied(9000, 'kubelet', 0) + denied(9, 'etcd', 0) + denied(9, 'crio', 1) }
  const deniedIn = async (enforce) =>
    (await denials.read({ host: await hostWith(t, { ...audit, '/sys/fs/selinux/enforce': enforce }) })).map(
      ({ process }) => process,
    )
  t.same([await deniedIn('1'), await deniedIn('0')], [['etcd'], []])
})
