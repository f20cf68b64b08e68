import { uptime } from 'node:os'
import t from 'tap'
import { awaitCondition } from '#agent/changes/wait.ts'
import { retry } from '#agent/cluster-changes/retry.ts'
import { podsReplaced } from '#agent/kubeadm/recreate.ts'
import { awaitsKubelet } from '#agent/kubeadm/running-pods.ts'
import { serviceRuns } from '#agent/kubeadm/running-service.ts'
import { findStaticPod } from '#agent/kubeadm/static-pods.ts'
import { NodemendError } from '#lib/errors.ts'
import { kubeletState } from '#modules/kubeadm/maintenance/wait-for-node/plan.ts'
import { waitForLeaders } from '#modules/kubeadm/plane-files/wait-for-leaders/plan.ts'
import { CONTROL_PLANE, hostWith } from './fake-cluster.ts'

t.test('a programming error is never tried again', async (t) => {
  const machine = await hostWith(t, {})
  for (const [error, tries] of [
    [new TypeError('pod is undefined'), 1],
    [new ReferenceError('pods is not defined'), 1],
    [new RangeError('Invalid time value'), 1],
    [new NodemendError('bug', 'no such kind'), 1],
    [new Error('socket hang up'), 2],
    [new NodemendError('api-unreachable', 'no answer'), 2],
  ]) {
    for (const repeat of [
      (until) => awaitCondition({ what: 'it', timeout: 60, until }, machine),
      (attempt) => retry(machine, () => true, attempt),
    ]) {
      let calls = 0
      const ending = await repeat(async () => ++calls > 1 || Promise.reject(error)).catch((thrown) => thrown)
      t.same([calls, ending === error], [tries, tries === 1], error.message)
    }
  }
})

/** A host whose systemd says this of every unit, which was started so many seconds ago. */
async function withUnit(t, properties, age) {
  const host = await hostWith(t, CONTROL_PLANE)
  const all = {
    ActiveState: 'active',
    MainPID: 7,
    ExecMainStartTimestampMonotonic: (uptime() - age) * 1e6,
    ...properties,
  }
  const shown = Object.entries(all).map(([name, value]) => `${name}=${value}\n`)
  const query = async ([program]) => ({
    rc: 0,
    stdout: program === 'journalctl' ? 'cannot unmarshal "15O"\n' : shown.join(''),
  })
  return { ...host, live: true, query, containers: () => ({ sandboxes: async () => [] }) }
}

t.test('a service has to stay up, and the failure quotes its log', async (t) => {
  const state = async (properties, age) => serviceRuns(await withUnit(t, properties, age), 'kubelet').until()
  t.equal(await state({}, -60), 'it has only just started')
  t.equal(await state({}, 60), true)
  t.equal(await state({ ActiveState: 'inactive', Type: 'oneshot', Result: 'success', MainPID: 0 }, 0), true)
  const host = await withUnit(t, { ActiveState: 'activating', SubState: 'auto-restart', MainPID: 0 }, 0)
  await t.rejects(awaitCondition({ ...serviceRuns(host, 'kubelet'), timeout: 0 }, host), {
    message: /activating \(auto-restart\)\nThe log of kubelet.service ends:\n {2}cannot unmarshal "15O"/,
  })
})

t.test("kubelet must have been started since the run's edit, and have its runtime", async (t) => {
  const fault = async (host, editsWithin) => (await kubeletState({ node: 'cp1', editsWithin }, host)).result.state.fault
  const old = await withUnit(t, {}, 600)
  t.match(await fault(old, 300_000), /^kubelet was started before \S+ last changed, and needs a restart/)
  t.equal(await fault(old, -1000), undefined, 'an edit from before the run is not its concern')
  const restarted = await withUnit(t, {}, -1)
  t.equal(await fault(restarted, 300_000), undefined)
  const containers = () => ({ sandboxes: () => Promise.reject(new Error('ECONNREFUSED')) })
  t.match(await fault({ ...restarted, containers }, 300_000), /runtime does not answer: ECONNREFUSED/)
  t.same(await kubeletState({ node: 'w1', editsWithin: 0 }, old), {})
})

t.test('a static pod from before an edit proves nothing until kubelet has looked', async (t) => {
  const host = await hostWith(t, CONTROL_PLANE)
  const pod = findStaticPod(host, 'etcd')
  const sandbox = { id: '5a', annotations: { 'kubernetes.io/config.source': 'file' } }
  const state = (started) => {
    const container = {
      name: 'etcd',
      sandboxId: '5a',
      pod: { name: 'etcd-cp1', namespace: 'kube-system' },
      state: 'running',
      started,
    }
    const runtime = { containers: async () => [container], sandboxes: async () => [sandbox] }
    return awaitsKubelet({ ...host, containers: () => runtime }, pod)
  }
  const edited = host.files.stat(pod.path).modified
  let now = edited + 5000
  t.capture(Date, 'now', () => now)
  t.match(await state(edited - 1), /kubelet may not have read \S+etcd.yaml yet/)
  t.equal(await state(edited + 1), undefined, 'a new one counts')
  now += 30_000
  t.equal(await state(edited - 1), undefined, 'an edit that kubelet saw no need to act on')
})

t.test('a pod that is gone is not yet replaced', async (t) => {
  const podOn = (nodeName, status = 'True') => ({
    metadata: { name: 'p', namespace: 'ns' },
    spec: { nodeName },
    status: { conditions: [{ type: 'Ready', status }] },
  })
  const daemonSet = (desiredNumberScheduled) => ({
    spec: { selector: { matchLabels: { app: 'p' } } },
    status: { desiredNumberScheduled },
  })
  const state = (daemonSets, ...pods) => {
    const list = async (path, { fieldSelector } = {}) =>
      path.endsWith('/daemonsets')
        ? daemonSets
        : pods.filter(({ spec }) => fieldSelector?.endsWith(spec.nodeName) ?? true)
    return podsReplaced({ api: () => ({ list }) }, { namespace: 'ns', node: 'w1', labels: { app: 'p' } }).until()
  }
  t.equal(await state([daemonSet(2)], podOn('w2')), 'it has no successor yet')
  t.equal(await state([daemonSet(2)], podOn('w1'), podOn('w2', 'False')), true)
  t.equal(await state([daemonSet(1)], podOn('w2')), true, 'the DaemonSet has left this node')
  t.equal(await state([], podOn('w2', 'False')), 'ns/p is not ready', "a Deployment's")
  t.equal(await state([]), true, 'its workload has been deleted')
})

t.test('a leader has to renew the lease that its flags name', async (t) => {
  const name = 'kube-controller-manager'
  const manifest = `/etc/kubernetes/manifests/${name}.yaml`
  const flags = ['--leader-elect-resource-namespace=ours', '--leader-elect-resource-name=manager']
  const containers = () => ({
    containers: async () => [
      { name, state: 'running', sandboxId: 'a', pod: { namespace: 'kube-system', name: `${name}-cp1` } },
    ],
    sandboxes: async () => [{ id: 'a', annotations: { 'kubernetes.io/config.source': 'file' } }],
  })
  for (const [added, lease] of [
    [[], `kube-system/leases/${name}`],
    [flags, 'ours/leases/manager'],
  ]) {
    const text = CONTROL_PLANE[manifest].replace(/^( +- )--kubeconfig=.*/m, (line, dash) =>
      [line, ...added.map((flag) => dash + flag)].join('\n'),
    )
    let renewTime = 'before'
    const get = async (path) => ({ spec: { renewTime: path.endsWith(lease) ? renewTime : 'long ago' } })
    const files = await hostWith(t, { ...CONTROL_PLANE, [manifest]: text })
    const { waits } = await waitForLeaders(
      { components: [name] },
      { ...files, live: true, containers, api: () => ({ get }) },
    )
    t.equal(await waits[0].until(), 'its lease has not been renewed')
    renewTime = 'after'
    t.equal(await waits[0].until(), true, lease)
  }
})
