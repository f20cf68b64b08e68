import t from 'tap'
import { examineRuntime } from '#agent/kubeadm/node-config/runtime.ts'
import { restartSandboxes } from '#modules/kubeadm/node-config/restart-sandboxes/plan.ts'
import { CT, KC, PROGRAM, WORKER } from '../../support/sample-node-config.ts'
import { liveWorker, outcomeOf, peer } from './examining.ts'

const CONFIG = WORKER[CT]
const OLD = 'plugins."io.containerd.grpc.v1.cri"'
const NEW = "plugins.'io.containerd.cri.v1.runtime'"
const SYSTEMD = { [KC]: WORKER[KC].replace('cgroupfs', 'systemd') }
const PEERS = [{ path: CT, text: CONFIG, peer: peer('w2') }]

/** Of what `containerd config default` prints. */
const DEFAULTS = {
  1: `version = 2
root = "/var/lib/containerd"
[${OLD}]
  sandbox_image = "registry.k8s.io/pause:3.6"
  [${OLD}.cni]
    bin_dir = "/opt/cni/bin"
  [${OLD}.containerd.runtimes.runc]
    runtime_type = "io.containerd.runc.v2"
`,
  2: `version = 3
[plugins.'io.containerd.cri.v1.images'.pinned_images]
  sandbox = 'registry.k8s.io/pause:3.10'
[${NEW}.cni]
  bin_dir = ''
  bin_dirs = ['/opt/cni/bin']
[${NEW}.containerd.runtimes.runc]
  runtime_type = 'io.containerd.runc.v2'
`,
}

async function after(files, { major = 1, minor = 30, copies = [], runtime = undefined, log = '' } = {}) {
  const answers = { default: DEFAULTS[major], '--version': `Kubernetes v1.${minor}.0` }
  const answer = (argv) => (argv.at(-1) === 'dump' ? { rc: 1 } : { stdout: answers[argv.at(-1)] ?? log })
  return outcomeOf(await examineRuntime(liveWorker(files, answer, runtime), copies))
}

t.test('the CRI is switched on by editing that list', async (t) => {
  t.equal((await after({})).kinds, '')
  const listing = (items) => CONFIG.replace('\n', `\ndisabled_plugins = [${items}]\n`)
  t.same((await after({ [CT]: listing('"a.b", "io.containerd.grpc.v1.cri"') }, { copies: PEERS })).files, {
    [CT]: listing('"a.b"'),
  })
  const packaged = {
    [CT]: 'disabled_plugins = ["cri"]\n',
    '/opt/cni/bin/bridge': PROGRAM,
    '/opt/cni/bin/loopback': PROGRAM,
  }
  t.same((await after(packaged)).files, { [CT]: 'disabled_plugins = []\n' })
  t.same((await after(packaged, { copies: PEERS })).files, { [CT]: CONFIG }, "the package's file gives way to a peer's")
})

t.test('SystemdCgroup goes into the table that counts', async (t) => {
  const runc = (table) => `[${table}.containerd.runtimes.runc]\n  runtime_type = "io.containerd.runc.v2"\n`
  const options = (table) =>
    `[${table.replaceAll("'", '"')}.containerd.runtimes.runc.options]\n  SystemdCgroup = true\n`
  const version1 = '[plugins.cri.cni]\n  bin_dir = "/usr/lib/cni"\n'
  const version3 = `version = 3\n${options(OLD)}[${NEW}.cni]\n  bin_dirs = ['/usr/lib/cni']\n`
  for (const [major, before, added] of [
    [1, CONFIG, runc(OLD) + options(OLD)],
    [1, version1, runc('plugins.cri') + options('plugins.cri')],
    [2, CONFIG, options(OLD)],
    [2, version3, options(NEW)],
  ])
    t.same((await after({ ...SYSTEMD, [CT]: before }, { major })).files, { [CT]: before + added }, before)
  t.equal((await after(SYSTEMD, { major: 2, minor: 31 })).kinds, '', 'kubelet takes the driver over')
  t.equal(
    (await after({ [KC]: undefined, [CT]: CONFIG + runc(OLD) + options(OLD) })).kinds,
    '',
    "kubelet's is not known",
  )
  const kubesprays = CONFIG + runc(OLD) + options(OLD).replace('Systemd', 'systemd')
  t.equal((await after({ ...SYSTEMD, [CT]: kubesprays })).kinds, '', 'in any case')
  const imported = '/etc/containerd/conf.d/own.toml'
  const importing = {
    ...SYSTEMD,
    [CT]: CONFIG.replace('\n', '\nimports = ["conf.d/*.toml"]\n'),
    [imported]: CONFIG + runc(OLD),
  }
  t.same((await after(importing)).files, { [imported]: CONFIG + runc(OLD) + options(OLD) })
})

t.test("a file that cannot be used gives way to a peer's, unless something would be lost", async (t) => {
  for (const [before, said] of [
    [CONFIG.replace('cni"', 'cni'), 'line 6, column 13: the text lacks its closing quote'],
    [CONFIG.replace('= 2', '= 3').replaceAll(OLD, NEW), 'has version 3'],
    [undefined, 'is missing'],
    [CONFIG.replace('version = 2\n', ''), 'no line `version = 2`'],
  ])
    t.match(
      await after({ [CT]: before }, { copies: PEERS }),
      { kinds: /^runtime-config$/, said, files: { [CT]: CONFIG } },
      said,
    )
  const own = { [CT]: `root = "/data"\n${CONFIG}junk\n` }
  t.match(await after(own, { copies: PEERS }), { kinds: /^runtime-config!$/, said: 'would lose its own root' })
  t.same((await after(own, { copies: [{ ...PEERS[0], isChosen: true }] })).files, { [CT]: CONFIG })
})

t.test('a pause image that is not there is a fault only if it cannot be pulled', async (t) => {
  const has = (tag, digests = []) => ({
    images: async () => [{ tags: [`registry.k8s.io/pause:${tag}`], digests }],
    sandboxes: async () => [],
  })
  const pulled = ['registry.k8s.io/pause@sha256:1']
  const log = '1.5 w1 kubelet[7]: err="failed to get sandbox image \\"registry.k8s.io/pause:3.10\\": i/o timeout"\n'
  t.equal((await after({}, { runtime: has('3.10'), log })).kinds, '')
  t.equal((await after({}, { runtime: has('3.9', pulled) })).kinds, '')
  t.match(await after({}, { runtime: has('3.9') }), { said: /^warning/ })
  t.match(await after({}, { runtime: has('3.9', pulled), log }), {
    said: /^error/,
    files: { [CT]: CONFIG.replace('3.10', '3.9') },
  })
})

t.test('only the pods with the other driver are restarted, and only once the files agree', async (t) => {
  const drivers = { old: false, new: true, kata: undefined }
  const runtime = {
    sandboxes: async () =>
      Object.keys(drivers).map((id) => ({ id, ready: true, labels: {}, pod: { namespace: 'a', name: id } })),
    originOf: async (id) => ({ systemdCgroup: drivers[id] }),
  }
  const restarted = async (files) => {
    const host = liveWorker(files, () => ({ stdout: DEFAULTS[1] }), runtime)
    return (await restartSandboxes({ made_with: 'cgroup-driver' }, host)).changes.map(({ pod }) => pod)
  }
  t.same(
    await restarted({ ...SYSTEMD, [CT]: `${CONFIG}[${OLD}.containerd.runtimes.runc.options]\nSystemdCgroup = true\n` }),
    ['a/old'],
  )
  t.same(await restarted(SYSTEMD), [])
})

t.test("the CNI's files", async (t) => {
  const list = '/etc/cni/net.d/10-a.conflist'
  t.same((await after({ [CT]: CONFIG.replace('/usr/lib/cni', '/srv') })).files, { [CT]: CONFIG })
  t.same((await after({ [CT]: `${CONFIG}  conf_dir = '/srv'\n` })).files, {
    [CT]: `${CONFIG}  conf_dir = '/etc/cni/net.d'\n`,
  })
  t.match(await after({ [list]: '{"plugins":[{"type":"flannel"}]}' }), {
    kinds: /^cni-plugin!$/,
    said: 'needs flannel, host-local',
  })
  t.match(await after({ [list]: WORKER[list].slice(0, 20) }), { kinds: /^cni-config!$/, said: 'is cut short' })
  t.equal((await after({ '/etc/cni/net.d/00-b.conf': '' })).kinds, '', 'that is a conflict')
})

t.test('the files of CRI-O and Docker are read, and never edited', async (t) => {
  const on = (socket) => ({ [KC]: WORKER[KC].replace('containerd/containerd.sock', socket) })
  const crio = (text) => after({ ...on('crio/crio.sock'), '/etc/crio/crio.conf.d/10.conf': text })
  t.equal((await crio('[crio.image]\npause_image = "a"\n')).kinds, '')
  t.match(await crio('[crio.image\n'), { kinds: /^runtime-config!$/, said: 'line 1, column 12' })
  t.equal((await crio('[crio.network]\nplugin_dirs = ["/srv/"]\n')).kinds, 'cni-folders!')
  t.equal((await after({ ...on('cri-dockerd.sock'), '/etc/docker/daemon.json': '{"a":1,}' })).kinds, 'runtime-config!')
})
