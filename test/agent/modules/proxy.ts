import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { startAgent } from '../../support/agent.ts'
import { planners } from '../../support/modules.ts'
import { sampleCluster } from '../../support/sample-cluster.ts'
import { scratch } from '../../support/tree.ts'

const MANIFEST = '/etc/kubernetes/manifests/kube-apiserver.yaml'
const DROP_IN = '/etc/systemd/system/containerd.service.d/proxy.conf'
const DAEMON = '/etc/docker/daemon.json'
const REPAIR = { mode: 'repair', no_proxy: ['10.96.0.0/12', '.svc'] }
const ALL = { scope: 'all' }

const pod = (env) =>
  `kind: Pod\nmetadata: { name: kube-apiserver }\nspec:\n  containers:\n  - name: a\n${env}    image: b\n`
const env = (...pairs) =>
  `    env:\n${pairs.map((pair) => pair.replace(/(.*?)=(.*)/, '    - name: $1\n      value: $2\n')).join('')}`

async function run(t, module, args, files) {
  const root = scratch(t, files)
  const agent = startAgent({ root })
  t.teardown(agent.close)
  const reply = await agent.task(module, args)
  const after = Object.fromEntries(Object.keys(files).map((path) => [path, readFileSync(join(root, path), 'utf8')]))
  return { ...reply, after, again: await agent.task(module, args) }
}

const MANIFESTS = [
  ['the emptied list goes', {}, env('http_proxy=a', 'No_Proxy=b', 'my_PROXY=c'), ''],
  [
    'other variables and comments stay',
    {},
    `${env('A=http_proxy', 'ALL_PROXY=a')}    # why\n`,
    `${env('A=http_proxy')}    # why\n`,
  ],
  [
    'a name that only holds the word stays',
    {},
    env('PROXY=a', 'http_proxy_port=1'),
    env('PROXY=a', 'http_proxy_port=1'),
  ],
  ['flow style', {}, '    env: [{ name: no_proxy }, { name: A }]\n', '    env: [{ name: A }]\n'],
  [
    'repair completes both lists',
    REPAIR,
    env('https_proxy=a', 'NO_PROXY=svc', 'no_proxy=10.0.0.0/8'),
    env('https_proxy=a', 'NO_PROXY=svc,10.96.0.0/12', 'no_proxy=10.0.0.0/8,.svc'),
  ],
  ['repair adds a list', REPAIR, env('HTTPS_PROXY=a'), env('HTTPS_PROXY=a', 'NO_PROXY=10.96.0.0/12,.svc')],
  [
    'an empty list does not come to hide the other',
    REPAIR,
    env('https_proxy=a', 'NO_PROXY=""', 'no_proxy="*"'),
    env('https_proxy=a', 'NO_PROXY=""', 'no_proxy="*"'),
  ],
  ['repair brings no proxy in', { ...REPAIR, url: 'http://b' }, env('no_proxy=a'), env('no_proxy=a')],
  [
    'a URL moves the proxy',
    { url: 'http://b' },
    env('https_proxy=a', 'ftp_proxy=a', 'all_proxy=c', 'A=a'),
    env('https_proxy=http://b', 'ftp_proxy=http://b', 'all_proxy=c', 'A=a'),
  ],
]
for (const [name, args, before, expected] of MANIFESTS) {
  t.test(name, async (t) => {
    const { after, again } = await run(t, 'proxy_in_static_pods', args, { [MANIFEST]: pod(before) })
    t.equal(after[MANIFEST], pod(expected))
    t.same(again.changes, [])
  })
}

const REFUSALS = [
  ['a second manifest', {}, { [`${MANIFEST}.bak`]: pod('') }, /kube-apiserver\.yaml\.bak defines the same pod/],
  ['a URL to purge', { mode: 'purge', url: 'http://b' }, {}, /the mode is `purge`/],
  [
    'a list behind a repeated key',
    {},
    { [MANIFEST]: pod(env('A=1') + env('http_proxy=a')) },
    /cannot be edited safely/,
  ],
  [
    'a value from elsewhere',
    REPAIR,
    { [MANIFEST]: pod(`${env('http_proxy=a')}    - { name: no_proxy, valueFrom: {} }\n`) },
    /valueFrom/,
  ],
]
for (const [name, args, extra, message] of REFUSALS) {
  t.test(`${name} stops it before any write`, async (t) => {
    const files = { [MANIFEST]: pod(env('http_proxy=a')), ...extra }
    const { error, after } = await run(t, 'proxy_in_static_pods', args, files)
    t.match(error, { message })
    t.same(after, files)
  })
}

t.test('an exposed password is to be rotated', async (t) => {
  const advice = async (url) =>
    (await run(t, 'proxy_in_static_pods', {}, { [MANIFEST]: pod(env(`http_proxy=${url}`)) })).warnings
  t.match(await advice('http://u:canary@a:1'), [/^(?!.*canary).*Rotate it/])
  t.notMatch(await advice('http://a:1'), [/Rotate/])
})

const HOST_FILES = [
  [
    'what cannot be edited is named',
    ALL,
    {
      '/etc/profile.d/a.sh': ['for s in http ftp; do export ${s}_proxy=a; done\n'],
      '/etc/systemd/system.conf': ['DefaultEnvironment=http_proxy=a\n'],
    },
    [/system.conf gives http_proxy to every service/, /a.sh seems to set a proxy variable/],
  ],
  [
    'scope all purges each kind of file',
    ALL,
    {
      [DROP_IN]: [
        '[Service]\nEnvironment=HTTP_PROXY=a A=1\nEnvironmentFile=-/etc/x\n',
        '[Service]\nEnvironment=A=1\nEnvironmentFile=-/etc/x\n',
      ],
      '/etc/x': ['no_proxy=a\nB=2\n', 'B=2\n'],
      '/etc/sysconfig/crio': ['HTTP_PROXY=a\n', ''],
      [DAEMON]: [
        '{\n  "debug": true,\n  "proxies": { "http-proxy": "a", "no-proxy": "b" }\n}\n',
        '{\n  "debug": true\n}\n',
      ],
      '/etc/environment': ['PATH=/bin\nhttp_proxy=a\n', 'PATH=/bin\n'],
      '/etc/profile.d/a.sh': ['export http_proxy=a EDITOR=vi\n', 'export EDITOR=vi\n'],
      '/etc/systemd/system/other.service': ['Environment=HTTP_PROXY=a\n'],
      '/root/.bashrc': ['export http_proxy=a\n'],
    },
    [/^\/root\/.bashrc sets http_proxy.*kubeadm upgrade/],
  ],
  [
    "repair adds no list that would override another file's",
    { ...ALL, ...REPAIR },
    {
      [DROP_IN]: ['Environment=HTTP_PROXY=a\n'],
      '/etc/default/containerd': ['no_proxy=.svc\n', 'no_proxy=.svc,10.96.0.0/12\n'],
      [DAEMON]: [
        '{"proxies": {"https-proxy": "a"}}',
        '{"proxies": {"https-proxy": "a", "no-proxy": "10.96.0.0/12,.svc"}}',
      ],
    },
    [],
  ],
  [
    'by default they stay, and the risks are named',
    { no_proxy: REPAIR.no_proxy },
    {
      [DROP_IN]: ['Environment=HTTP_PROXY=a\n'],
      '/etc/environment': ['http_proxy=a\n'],
      '/etc/profile.d/a.sh': ['A=1\n'],
    },
    [
      /^\/etc\/environment sets http_proxy.*kubeadm upgrade/,
      /^containerd keeps its proxy.*does not exempt 10.96.0.0\/12,/,
    ],
  ],
]
for (const [name, args, files, expectedWarnings] of HOST_FILES) {
  t.test(name, async (t) => {
    const side = (index) => Object.fromEntries(Object.entries(files).map(([path, texts]) => [path, texts.at(index)]))
    const { after, warnings = [], again } = await run(t, 'proxy_in_host_files', args, side(0))
    t.same(after, side(-1))
    t.match(warnings, expectedWarnings)
    t.equal(warnings.length, expectedWarnings.length)
    t.same(again.changes, [])
  })
}

t.test("the exemptions come from a control plane's files", async (t) => {
  const { cp2 } = sampleCluster({ controlPlanes: { cp1: '192.0.2.1', cp2: 'fd00::2' }, endpoint: 'api.example:443' })
  const { result } = await run(t, 'proxy_exemptions', {}, cp2)
  t.same(result.no_proxy, [
    '10.96.0.0/12',
    '10.244.0.0/16',
    '.svc',
    '.cluster.local',
    'fd00::2',
    'api.example',
    '192.0.2.1',
  ])
})

/** Plans against an API that holds these objects. */
function plan(module, args, objects) {
  const pods = (query) => objects.pods.filter(({ metadata }) => query.labelSelector === `app=${metadata.labels.app}`)
  const api = {
    get: async (path) => objects[path.split('/').at(-1)],
    list: async (path, query) => (query ? pods(query) : objects.daemonsets),
  }
  return planners[module]({ no_proxy: [], ...args }, { api: () => api })
}

const PROXY = { name: 'https_proxy', value: 'a' }
const daemonSet = (app, env, type) => ({
  metadata: { name: app, namespace: 'kube-system' },
  spec: { updateStrategy: { type }, template: { metadata: { labels: { app } }, spec: { containers: [{ env }] } } },
})
const podOf = (app, { env, year = 2020, ready = true } = {}) => ({
  metadata: {
    name: `${app}-${year}`,
    labels: { app, 'controller-revision-hash': '1' },
    creationTimestamp: `${year}-01-01T00:00:00Z`,
  },
  spec: { nodeName: 'w1', containers: [{ env }] },
  status: { containerStatuses: [{ ready, restartCount: 3 }] },
})

t.test('kube-proxy', async (t) => {
  const outcome = async (template, running, strategy) => {
    const objects = {
      'kube-proxy': daemonSet('kube-proxy', template, strategy),
      pods: [podOf('kube-proxy', { env: running })],
    }
    const { changes, waits } = await plan('proxy_in_kube_proxy', {}, objects)
    return [...changes.map(({ kind }) => kind), ...waits.map(() => 'wait')]
  }
  t.same(await outcome([PROXY], [PROXY]), ['api-patch', 'wait'])
  t.same(await outcome([PROXY], [PROXY], 'OnDelete'), ['api-patch', 'recreate-pod', 'wait'])
  t.same(await outcome(undefined, [PROXY]), ['wait'], 'a rollout that an earlier run began is awaited')
  t.same(await outcome(undefined, undefined), [])
  t.notOk((await plan('proxy_in_kube_proxy', {}, {})).changes, 'a cluster may run without it')
})

t.test('kubeadm-config', async (t) => {
  const config = (variable) => `apiServer:\n  extraEnvs:\n${variable}  - name: A\netcd:\n  local:\n    dataDir: /d\n`
  const before = `${config('  - name: HTTP_PROXY\n')}    extraEnvs:\n    - name: no_proxy\nscheduler:\n  extraEnvs:\n  - name: a_proxy\n`
  const { changes } = await plan(
    'proxy_in_kubeadm_config',
    {},
    { 'kubeadm-config': { data: { ClusterConfiguration: before } } },
  )
  t.same(changes[0].edits, [{ at: ['data', 'ClusterConfiguration'], from: before, to: `${config('')}scheduler: {}\n` }])
})

t.test('a crashing CNI pod gets one fresh start', async (t) => {
  const objects = {
    'kube-proxy': daemonSet('kube-proxy'),
    daemonsets: [daemonSet('calico-node'), daemonSet('other')],
    pods: [
      podOf('kube-proxy'),
      podOf('other', { year: 2018, ready: false }),
      podOf('calico-node', { year: 2018 }),
      podOf('calico-node', { year: 2019, ready: false }),
      podOf('calico-node', { year: 2021, ready: false }),
    ],
  }
  const { changes, warnings } = await plan('restart_crashing_cni', {}, objects)
  t.same(
    changes.map(({ name, labels }) => [name, labels]),
    [['calico-node-2019', { app: 'calico-node' }]],
  )
  t.match(warnings, [/calico-node-2021 is crash-looping/])
  t.equal((await plan('restart_crashing_cni', { any_age: true }, objects)).changes.length, 2)
})

t.test('a CNI pod that is ready between two crashes gets it too', async (t) => {
  const ago = (seconds) => new Date(Date.now() - seconds * 1000).toISOString()
  const running = (app, seconds, terminated) => ({
    ...podOf(app),
    status: {
      containerStatuses: [
        { ready: true, restartCount: 3, state: { running: { startedAt: ago(seconds) } }, lastState: { terminated } },
      ],
    },
  })
  const crash = { exitCode: 1, startedAt: ago(900), finishedAt: ago(870) }
  const recreated = async (seconds, terminated) => {
    const objects = {
      'kube-proxy': daemonSet('kube-proxy'),
      daemonsets: [daemonSet('kube-flannel-ds')],
      pods: [running('kube-proxy', 10), running('kube-flannel-ds', seconds, terminated)],
    }
    return (await plan('restart_crashing_cni', { any_age: true }, objects)).changes.length
  }
  t.equal(await recreated(20, crash), 1, 'it began without a working kube-proxy')
  t.equal(await recreated(5, crash), 0, 'it began after kube-proxy, and has recovered by itself')
  t.equal(await recreated(600, crash), 0, 'it has run well since its crash')
  t.equal(await recreated(20, { ...crash, startedAt: ago(86_400) }), 0, 'a reboot ended a long run')
  t.equal(await recreated(20, { ...crash, exitCode: 0 }), 0, 'it was stopped')
  t.equal(await recreated(20, undefined), 0, 'nothing says that it crashed')
})
