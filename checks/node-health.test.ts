import t from 'tap'
import { findStaticPod } from '#agent/kubeadm/static-pods.ts'
import { NodemendError } from '#lib/errors.ts'
import { faultsOfPod } from '#modules/kubeadm/plane-files/outlook.ts'
import { API_MANIFEST, CONTROL_PLANE, hostWith } from '../test/agent/cluster/fake-cluster.ts'
import { healthPlanner } from './node-health.ts'
import { podCrashes } from './shared/crashes/collect.ts'
import { podFaults } from './shared/manifests/collect.ts'
import { pods } from './shared/pods/collect.ts'
import { webhooks } from './webhook/collect.ts'

t.test('a reading that crashes or times out has failed, unlike one whose source is down', async (t) => {
  const host = await hostWith(t, CONTROL_PLANE)
  const hasFailed = async (error, { isReady = true } = {}) => {
    const text = async () => isReady || Promise.reject(error)
    const api = () => ({ text, list: () => Promise.reject(error) })
    const { result } = await healthPlanner({ webhooks })({ facts: ['webhooks'] }, { ...host, api })
    t.ok(result.missing.webhooks)
    return result.failed.includes('webhooks')
  }
  t.equal(await hasFailed(new TypeError('x is undefined')), true)
  t.equal(await hasFailed(new NodemendError('timeout', 'no answer in 7 s')), true)
  t.equal(await hasFailed(new NodemendError('api-unreachable', 'no answer in 6 s')), true)
  t.equal(await hasFailed(new NodemendError('api-unreachable', 'refused'), { isReady: false }), false)
  t.equal(await hasFailed(new NodemendError('api-error', 'forbidden')), false)
})

t.test('a pod that is caught in the moment between its restart and its next crash', async (t) => {
  const gated = CONTROL_PLANE[API_MANIFEST].replace('    - --allow', '    - --feature-gates=Gone=true\n$&')
  const host = await hostWith(t, { ...CONTROL_PLANE, [API_MANIFEST]: gated })
  const pod = { namespace: 'kube-system', name: 'kube-apiserver-cp1', uid: 'u' }
  let now = Date.now()
  t.capture(Date, 'now', () => now)
  const instance = (restarts, state, times = {}) => {
    const annotations = { 'io.kubernetes.container.restartCount': String(restarts) }
    const exitCode = state === 'exited' ? 1 : 0
    const run = { created: now, started: state === 'created' ? 0 : now, finished: now, exitCode, ...times }
    return { pod, name: 'kube-apiserver', sandboxId: 's', annotations, state, ...run }
  }
  // Each look finds the restarted instance in the next of these states.
  const seeing = (states, { first, second } = {}) => {
    const looks = {}
    const containers = async (...names) => {
      const look = (looks[names] = Math.min((looks[names] ?? -1) + 1, states.length - 1))
      if (!names.includes('kube-apiserver')) return []
      now += 300
      return [instance(1, states[look], second), instance(0, 'exited', first)]
    }
    const sandboxes = async () => [
      { id: 's', pod, ready: true, annotations: { 'kubernetes.io/config.source': 'file' } },
    ]
    const query = async () => ({ rc: 0, stdout: 'T stderr F Error: unrecognized feature gate: Gone\n' })
    // Like the agent's client, it has no keys of its own to copy.
    return { ...host, live: true, query, containers: () => Object.create({ containers, sandboxes }) }
  }
  const collectors = { pods, podFaults, podCrashes }
  const read = async (host) => {
    const { result } = await healthPlanner(collectors)({ facts: Object.keys(collectors) }, host)
    const own = (facts) => facts.find(({ name }) => name === 'kube-apiserver')
    return [own(result.pods).running, own(result.podFaults)?.rejections[0]?.name, own(result.podCrashes)?.restarts]
  }
  t.same(await read(seeing(['created', 'running', 'exited'])), [false, 'Gone', 1])
  t.same(await read(seeing(['running', 'exited'])), [false, 'Gone', 1])
  const faults = await faultsOfPod(seeing(['running', 'exited']), findStaticPod(host, 'kube-apiserver'))
  t.match(faults[0], { problem: /feature gate: Gone/ }, 'the repair sees it too')

  const unwatched = (times) => read(seeing(['running', 'exited'], times))
  const runs = [true, undefined, undefined]
  t.same(await unwatched({ second: { started: now - 10_000 } }), runs, 'it has outlived the failed run')
  t.same(await unwatched({ first: { exitCode: 0 } }), runs, 'it was only restarted')
  t.same(await unwatched({ first: { started: now - 3_600_000 } }), runs, 'it had worked for an hour')
  t.same(await read(seeing(['running'])), runs, 'it still runs when the watch ends')
})
