// The way to a version, and the rules that the lab cannot try.
import t from 'tap'
import { planJoin } from '#modules/kubeadm/joining/plan-join/action.ts'
import { aptSourceFor } from '#modules/kubeadm/releases/apt-source.ts'
import { urlFor } from '#modules/kubeadm/releases/repository.ts'
import {
  cgroupProblems,
  etcdProblems,
  removedApis,
  runtimeProblems,
} from '#modules/kubeadm/upgrade/check-upgrade/rules.ts'
import { checkAbsent, refuseManaged, stepsThrough, versionsTo } from '#modules/kubeadm/upgrade/plan-upgrade/route.ts'
import { planUpgrade } from '#modules/kubeadm/upgrade/plan-upgrade/action.ts'
import { hostWith } from './fake-cluster.ts'

/** Each host has its kubelet's version, and a control plane its components' before that. */
function clusterOf(version: string, hosts: Record<string, string>, more = {}) {
  const nodes = Object.entries(hosts).map(([name, versions]) => {
    const [kubelet, plane] = versions
      .split(' ')
      .map((each) => `v${each}`)
      .reverse()
    const components = plane ? { 'kube-apiserver': plane, 'kube-scheduler': plane } : {}
    return {
      host: name,
      name,
      components,
      programs: { kubeadm: kubelet, kubelet, running: kubelet },
      installers: [],
      ...more[name],
    }
  })
  const listed = nodes.map(({ name, components, programs }) => ({
    name,
    kubelet: programs.running,
    apiServer: components['kube-apiserver'],
    installers: [],
  }))
  return [{ version: `v${version}`, kubeProxy: { version: `v${version}` }, nodes: listed }, nodes] as const
}

t.test('one minor version at a time, after any that was begun', async (t) => {
  const even = clusterOf('1.31.4', { cp1: '1.31.4 1.31.4', w1: '1.31.2' })
  t.same(versionsTo('v1.34.3', ...even), ['v1.32.x', 'v1.33.x', 'v1.34.3'])
  t.same(versionsTo('v1.31.10', ...even), ['v1.31.10'])
  t.throws(() => versionsTo('v1.31.3', ...even), /cannot go back/)

  const begun = clusterOf('1.32.3', { cp1: '1.32.3 1.32.3', cp2: '1.33.2 1.32.3', w1: '1.32.3' })
  t.same(versionsTo('v1.34.3', ...begun), ['v1.33.2', 'v1.34.3'])
  t.same(versionsTo('v1.33.4', ...begun), ['v1.33.4'])
  t.has(stepsThrough(['v1.33.2'], ...begun), [{ control_planes: ['cp2', 'cp1'], applies: 'cp2', workers: ['w1'] }])
  t.same(versionsTo('v1.34.3', ...clusterOf('1.33.4', { cp1: '1.33.4 1.33.4', w1: '1.32.3' })), ['v1.33.4', 'v1.34.3'])
  t.throws(
    () => versionsTo('v1.34.3', ...clusterOf('1.31.4', { cp1: '1.33.4 1.31.4' })),
    /has both v1.31.4 and v1.33.4/,
  )
  t.throws(() => versionsTo('v1.33.4', ...clusterOf('1.32.3', { cp1: '1.32.3 1.34.0' })), /kubelet on cp1 is newer/)
})

t.test('a step has only the hosts that need it', async (t) => {
  const done = { cp1: '1.34.3 1.34.3', cp2: '1.34.3 1.34.3', w1: '1.34.3', w2: '1.34.3' }
  const stepsOf = (...cluster) => stepsThrough(['v1.34.3'], ...cluster)
  t.same(stepsOf(...clusterOf('1.34.3', done)), [])
  t.match(stepsOf(...clusterOf('1.34.3', done, { w2: { unfinished: 'v1.34.3', servesOthers: true } })), [
    { hosts: ['w2'], singly: ['w2'], workers: { length: 0 }, applies: undefined },
  ])
  t.match(
    stepsOf(...clusterOf('1.33.4', done)),
    [{ hosts: { 0: 'cp1', length: 1 }, applies: 'cp1' }],
    'kubeadm-config is behind',
  )
})

t.test('the nodes outside the run, and other managers', async (t) => {
  const [cluster, [cp1, cp2, w1]] = clusterOf('1.31.4', { cp1: '1.31.4 1.31.4', cp2: '1.31.4 1.31.4', w1: '1.30.1' })
  t.throws(() => checkAbsent('v1.32.3', cluster, [cp1, w1]), /this run lacks cp2/)
  t.match(checkAbsent('v1.33.4', cluster, [cp1, cp2]), [/keep their older kubelet: w1/])
  t.throws(() => checkAbsent('v1.34.3', cluster, [cp1, cp2]), /w1 would be more than 3 minor versions behind/)
  cluster.nodes[2].installers = [{ name: 'Cluster API', mark: 'an annotation' }]
  t.throws(() => refuseManaged(cluster, [cp1], ['kubespray']), { hint: /allow_installer=cluster-api/ })
  t.doesNotThrow(() => refuseManaged(cluster, [cp1], ['cluster-api']))
})

t.test('removed APIs, the runtime, cgroups and etcd', async (t) => {
  const line = (removed) =>
    `apiserver_requested_deprecated_apis{group="flowcontrol.apiserver.k8s.io",removed_release="${removed}",resource="flowschemas",subresource="",version="v1beta3"} 1\n`
  t.match(removedApis(line('') + line('1.32') + line('1.40'), 'v1.32.3'), {
    0: { what: 'A client uses flowschemas of flowcontrol.apiserver.k8s.io/v1beta3, which 1.32 removes' },
    length: 1,
  })
  const runtimes = [
    ['1.5.13', '1.25.1'],
    ['1.5.13', '1.26.0'],
    ['1.6.20~ds1', '1.37.0'],
    ['1.7.27', '1.38.0'],
    ['2.1.4', '1.38.0'],
  ]
  t.same(
    runtimes.map(([own, target]) => runtimeProblems(`containerd://${own}`, target).length),
    [0, 1, 0, 1, 0],
  )
  const cgroups = [
    [true, undefined, 'v1.34.3'],
    [true, undefined, 'v1.35.0'],
    [true, false, 'v1.35.0'],
    [false, true, 'v1.35.0'],
  ]
  t.same(
    cgroups.map((each) => cgroupProblems(...each).length),
    [0, 1, 0, 0],
  )
  t.match(etcdProblems(['3.5.16-0', '3.5.21-0', '3.6.5-0']), [
    { what: /from 3.5.21-0 to 3.6.5-0, and must first run as 3.5.26/ },
  ])
  t.match(etcdProblems(['3.4.13-0', '3.6.5-0']), [{ what: /must first run as 3.5$/ }])
  t.same(etcdProblems(['3.5.32-0', '3.5.21-0', '3.6.5-0']), [], 'kubeadm leaves a newer one as it is')
})

t.test("a mirror's URL, and the host's own entry", async (t) => {
  const urls = [
    'https://m/k8s/',
    'https://m/core/stable',
    'https://m/core/stable/v1.28/deb',
    'https://m/v1.28',
    'https://m/v1.2x',
  ]
  t.same(
    urls.map((url) => urlFor(url, 'v1.34.3', 'rpm')),
    [
      'https://m/k8s/core:/stable:/v1.34/rpm/',
      'https://m/core/stable/v1.34/rpm/',
      'https://m/core/stable/v1.34/rpm/',
      'https://m/v1.34/rpm/',
      'https://m/v1.2x/core:/stable:/v1.34/rpm/',
    ],
  )
  const entry = (project, minor) =>
    `deb [signed-by=/k.gpg] https://pkgs.k8s.io/${project}:/stable:/v1.${minor}/deb/ /\r\n`
  const others = `# ${entry('core', 33)}${entry('addons:/cri-o', 35)}${entry('core', 32)}`
  const host = await hostWith(t, { '/etc/apt/sources.list.d/all.list': others + entry('core', 33) })
  t.has(await aptSourceFor({ ...host, live: false }, { version: 'v1.34.3' }), {
    content: others + entry('core', 34),
    keyring: '/k.gpg',
  })
})

t.test('without the API there is no plan, in a check either', async (t) => {
  const error = { code: 'api-unreachable', message: 'no API server answered' }
  const context = { call: async () => ({ error, result: {}, changes: [] }) }
  const refusal = { code: 'refused', message: 'This needs the API, and no API server answered' }
  await t.rejects(planUpgrade({ version: 'v1.34.3', hosts: { cp1: { status: {} } } }, context), refusal)
  await t.rejects(planJoin({ role: 'worker' }, context), refusal)
})
