import t from 'tap'
import { worthSaving } from '#modules/kubeadm/reset/view-cluster/plan.ts'
import { planners } from '../../support/modules.ts'
import { writeTree } from '../../support/tree.ts'
import { fakeCluster } from '../cluster/fake-cluster.ts'
import { API, ETCD, KUBELET, MANIFESTS, NODES, pointedAt, sampleNode, staticPod, withFlag } from './sample-reset.ts'

const { cp1, cp2, w1 } = NODES
const KEY = '/etc/kubernetes/pki/enc/config.yaml'
const ENCRYPTING = {
  [API]: withFlag(cp2[API], `--encryption-provider-config=${KEY}`),
  '/etc/kubernetes/pki/enc/': { mode: 0o700 },
  [KEY]: 'key',
}
const FLAGS = `${KUBELET}/kubeadm-flags.env`
const CONFIG = `${KUBELET}/config.yaml`

t.test('a node as kubeadm made it has no edits, and loses nothing', async (t) => {
  const node = await sampleNode(t, 'cp2')
  t.same((await node.plan('judge_reset')).warnings, [])
  t.notMatch((await node.reset()).why, / with |server [\d.]|kubelet/)
})

t.test('an edited manifest and its files are in place before kubelet starts', async (t) => {
  const node = await sampleNode(t, 'cp2', ENCRYPTING)
  const join = await node.reset()
  t.equal(join[API], ENCRYPTING[API])
  t.match(join.why, 'kube-apiserver with --encryption-provider-config;')
  t.equal(node.read(KEY), 'key')
  t.equal(node.host.files.stat('/etc/kubernetes/pki/enc').mode, 0o700)
  t.same(node.host.files.list('/var/lib/nodemend/notes/reset/pki'), [], 'no copy of a key stays')
})

t.test("fresh manifests lose the node's edits by name, and not the cluster's", async (t) => {
  const edited = withFlag(withFlag(cp2[API], '--audit-log-path=-'), '--profiling=false')
  const configuration = { apiServer: { extraArgs: [{ name: 'profiling', value: 'false' }] } }
  const node = await sampleNode(t, 'cp2', { [API]: edited }, { view: { configuration } })
  t.equal((await node.reset({ fresh_manifests: true }))[API], cp2[API])
  t.match(node.commands[0].why, /loses .*kube-apiserver with --audit-log-path;/)
})

t.test('a damaged manifest is written afresh, and the others are kept', async (t) => {
  const scheduler = `${MANIFESTS}/kube-scheduler.yaml`
  const node = await sampleNode(t, 'cp2', { ...ENCRYPTING, [scheduler]: `${withFlag(cp2[scheduler], '--v=4')}{` })
  t.same((await node.plan('judge_reset')).warnings, [
    'cp2 will not get back the manifest of kube-scheduler with --v (it is damaged)',
  ])
  await node.reset()
  t.same([node.read(scheduler), node.read(API)], [cp2[scheduler], ENCRYPTING[API]])
})

t.test('no API server comes back unable to read Secrets', async (t) => {
  const refusal = { code: 'refused', message: /without the --encryption-provider-config/ }
  const judge = async (files, view, args) => (await sampleNode(t, 'cp2', files, { view })).plan('judge_reset', args)
  await t.rejects(judge({ ...ENCRYPTING, [API]: `${ENCRYPTING[API]}{` }, {}), refusal)
  await t.rejects(judge({ [API]: undefined }, { encrypts: true }), refusal)
  await t.rejects(judge(ENCRYPTING, { encrypts: true }, { fresh_manifests: true }), refusal)
  await t.rejects(judge({ [API]: ENCRYPTING[API] }, {}), { message: /enc\/config.yaml is missing/ })
  const configuration = { apiServer: { extraArgs: { 'encryption-provider-config': KEY } } }
  await t.resolves(judge(ENCRYPTING, { encrypts: true, configuration }, { fresh_manifests: true }))
})

t.test("etcd keeps its edits, and joins today's members", async (t) => {
  const edited = withFlag(withFlag(cp1[ETCD], '--quota-backend-bytes=8000000000'), '--force-new-cluster')
  const join = await (await sampleNode(t, 'cp1', { [ETCD]: edited })).reset()
  const { command } = join['reset/patches/etcd+json.json'].find(({ path }) => path === '/spec').value.containers[0]
  t.same(
    command.filter((word) => /quota|cluster/.test(word)),
    [
      '--quota-backend-bytes=8000000000',
      '--initial-cluster=cp3=https://192.0.2.13:2380,cp1=https://192.0.2.11:2380',
      '--initial-cluster-state=existing',
    ],
  )
  t.equal(join[ETCD], undefined, 'the old manifest never starts on the empty folder')
})

t.test("other files in etcd's folder stay, and do not stop the join", async (t) => {
  const strays = {
    '/var/lib/etcd/snapshot.db': 'mine',
    '/var/lib/etcd/member.bak/db': '',
    '/var/lib/etcd/member/db': '',
  }
  const node = await sampleNode(t, 'cp2', strays)
  await node.reset()
  t.same(node.host.files.list('/var/lib/etcd'), ['member.bak', 'snapshot.db'])
  t.match(node.commands[1].line, /phase preflight .*DirAvailable--var-lib-etcd/)
})

t.test("super-admin.conf and kubelet's files come back, and the rest is named", async (t) => {
  const own = {
    [`${KUBELET}/config.json`]: '{"auths":{}}',
    [`${KUBELET}/seccomp/profiles/audit.json`]: '{}',
    [`${KUBELET}/conf.d/10-pods.conf`]: 'maxPods: 50',
    [`${KUBELET}/pki/kubelet-server-2025.pem`]: 'pem',
    '/etc/kubernetes/super-admin.conf': cp1['/etc/kubernetes/super-admin.conf'],
  }
  const node = await sampleNode(t, 'cp1', {
    ...own,
    [FLAGS]: `KUBELET_KUBEADM_ARGS="--config-dir=${KUBELET}/conf.d"`,
    [`${KUBELET}/pki/kubelet-server-current.pem`]: { link: 'kubelet-server-2025.pem' },
    [`${KUBELET}/cpu_manager_state`]: '{}',
    [`${KUBELET}/notes.txt`]: 'mine',
  })
  await node.reset()
  for (const [path, text] of Object.entries(own)) t.equal(node.read(path), text, path)
  t.equal(node.host.files.lstat(`${KUBELET}/pki/kubelet-server-current.pem`).type, 'link', 'kubelet insists on a link')
  t.equal(
    node.read(`${KUBELET}/cpu_manager_state`) ?? node.read(`${KUBELET}/pki/kubelet-client-current.pem`),
    undefined,
  )
  t.equal(node.commands[0].why, `the node loses ${KUBELET}/notes.txt`)
})

t.test("kubelet's own settings count from its first start, unless they may be the fault", async (t) => {
  const files = { [CONFIG]: `${w1[CONFIG]}failSwapOn: false\n` }
  const node = await sampleNode(t, 'w1', files)
  t.match((await node.reset())['reset/patches/kubeletconfiguration+merge.json'], { failSwapOn: false })
  t.equal(node.read(CONFIG), files[CONFIG])

  const failing = await sampleNode(t, 'w1', files, { unit: 'SubState=auto-restart' })
  await t.rejects(failing.plan('judge_reset'), { message: /own failSwapOn .* may be the cause/ })
  await failing.reset({ fresh_kubelet_config: true })
  t.equal(failing.read(CONFIG), w1[CONFIG])
})

t.test('a flag that the installed kubelet has removed is dropped by name', async (t) => {
  const removed = ['--pod-infra-container-image']
  const files = { [FLAGS]: w1[FLAGS].replace('="', '="--max-pods=77 ') }
  const node = await sampleNode(t, 'w1', files, { minor: 35, removed })
  t.same((await node.reset())['kubeadm.yaml'].nodeRegistration.kubeletExtraArgs, [{ name: 'max-pods', value: '77' }])
  t.match(node.commands[0].why, /loses kubelet's --pod-infra-container-image/)

  const extra = { '/etc/default/kubelet': 'KUBELET_EXTRA_ARGS=--network-plugin=cni' }
  const doomed = await sampleNode(t, 'w1', extra, { removed: ['--network-plugin'] })
  await t.rejects(doomed.plan('judge_reset'), { message: /--network-plugin, which .* would outlast the reset/ })
})

t.test('a kubeconfig gets its server back, if that works', async (t) => {
  const conf = '/etc/kubernetes/kubelet.conf'
  const balanced = {
    [conf]: pointedAt(w1[conf], 'localhost:6443'),
    [`${MANIFESTS}/nginx-proxy.yml`]: staticPod('nginx-proxy'),
    '/etc/nginx/nginx.conf':
      'stream { upstream api { server 192.0.2.11:6443; } server { listen 127.0.0.1:6443; proxy_pass api; } }',
  }
  const node = await sampleNode(t, 'w1', balanced)
  await node.reset()
  for (const [path, text] of Object.entries(balanced)) t.equal(node.read(path), text, path)

  const stale = await sampleNode(
    t,
    'w1',
    { [conf]: pointedAt(w1[conf], '192.0.2.99:6443') },
    { silent: ['192.0.2.99'] },
  )
  await stale.reset()
  t.equal(stale.read(conf), w1[conf])
  t.match(stale.commands[0].why, 'loses the server 192.0.2.99:6443 in kubelet.conf')
})

t.test('another staticPodPath is cleared of the old pods, and gets the new ones', async (t) => {
  const moved = Object.entries(cp2).filter(([path]) => path.startsWith(MANIFESTS))
  const node = await sampleNode(t, 'cp2', {
    ...Object.fromEntries(moved.flatMap(([path, text]) => [[path], [path.replace(MANIFESTS, '/etc/pods'), text]])),
    [`${MANIFESTS}/`]: '',
    [CONFIG]: cp2[CONFIG].replace(MANIFESTS, '/etc/pods'),
  })
  const join = await node.reset()
  t.same([join[API], join[ETCD]], [cp2[API], undefined])
  t.equal(node.read('/etc/pods/kube-apiserver.yaml'), cp2[API])
})

t.test('the Node gets its pod range back, unless another has it by now', async (t) => {
  const spec = { podCIDR: '10.244.7.0/24', podCIDRs: ['10.244.7.0/24', 'fd00:7::/64'] }
  const status = { allocatable: { cpu: '2', pods: '110', 'example.com/gpu': '1' } }
  const nodes = { items: [] }
  const { host } = await fakeCluster(t, { '/api/v1/nodes': nodes })
  const admit = () => planners.admit_node({ name: 'w1', node: worthSaving({ metadata: {}, spec, status }) }, host)
  t.match((await admit()).changes[1].object.spec, spec)
  t.same((await admit()).changes[1].object.status, { allocatable: { cpu: '2', pods: '110' } }, 'and room for its pods')
  nodes.items.push({ metadata: { name: 'w9' }, spec: { podCIDR: spec.podCIDR } })
  const { changes, warnings } = await admit()
  t.equal(changes[1].object.spec.podCIDR, undefined)
  t.match(warnings, [/which w9 has now/])
})

t.test("an external cloud provider's node is registered as uninitialized", async (t) => {
  const node = await sampleNode(t, 'w1', { '/etc/default/kubelet': 'KUBELET_EXTRA_ARGS=--cloud-provider=external' })
  await node.run('record_node')
  await node.run('wipe_node')
  t.match((await node.plan('join_needs')).result.node.spec.taints, [{ key: /uninitialized$/, effect: 'NoSchedule' }])
})

t.test("dockershim's socket is a bare path in every call of kubeadm", async (t) => {
  const node = await sampleNode(
    t,
    'w1',
    { [FLAGS]: 'KUBELET_KUBEADM_ARGS="--container-runtime=docker"' },
    { minor: 23 },
  )
  const join = await node.reset()
  const socket = '/var/run/dockershim.sock'
  for (const line of [node.queries.join(), node.commands[0].line]) t.match(line, `--cri-socket=${socket}`)
  t.equal(join['kubeadm.yaml'].nodeRegistration.criSocket, socket)
})

t.test('a node that the first release wiped can join', async (t) => {
  const saved = '/var/lib/nodemend/notes/reset'
  const record = {
    format: 1,
    stage: 'wiped',
    name: 'cp2',
    peerUrls: ['https://192.0.2.12:2380'],
    controlPlane: { advertiseAddress: '192.0.2.12', bindPort: 6443 },
    etcdDir: '/var/lib/etcd',
    pkiDir: '/etc/kubernetes/pki',
    kubeletDirs: [KUBELET],
    kubeletFlags: [['max-pods', '77']],
    criSocket: '/run/containerd/containerd.sock',
  }
  const had = Object.entries({ ...cp2, ...ENCRYPTING }).filter(([path]) => /^\/etc\/kubernetes\/\w+\/./.test(path))
  const gone = Object.keys(cp2).filter((path) => /^\/(?:etc\/kubernetes|var)/.test(path))
  const node = await sampleNode(t, 'cp2', Object.fromEntries(gone.map((path) => [path])))
  writeTree(node.host.root, {
    ...Object.fromEntries(had.map(([path, text]) => [path.replace('/etc/kubernetes', saved), text])),
    [`${saved}/node.json`]: JSON.stringify(record),
  })
  t.match(await node.plan('judge_reset'), { result: { todo: 'reset' }, warnings: { length: 0 } })
  const join = await node.rejoin()
  t.same([join[API], node.read(KEY)], [ENCRYPTING[API], 'key'])
  t.match(join['kubeadm.yaml'].nodeRegistration, { name: 'cp2', kubeletExtraArgs: [{ name: 'max-pods' }] })
})
