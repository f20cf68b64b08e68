import t from 'tap'
import { runTask } from '#agent/rpc/task.ts'
import { findPlanner } from '#bin/planners.ts'
import { holdLock } from '#modules/kubeadm/maintenance/cluster-lock/plan.ts'
import { fakeCluster } from './fake-cluster.ts'

const LEASE = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/nodemend-disruption'
const [LONG_AGO, FAR_AHEAD] = ['2020-01-01T00:00:00.000000Z', '2999-01-01T00:00:00.000000Z']
const ANN = { holder: 'ann', seconds: 40 }

const lease = (holderIdentity, renewTime) => ({
  metadata: {},
  spec: { holderIdentity, renewTime, leaseDurationSeconds: 40 },
})

/** A host whose monotonic clock jumps by `seconds` with each look at the Lease, which `at` gives for that look. */
function watching(t, seconds, at) {
  let looks = 0
  t.capture(performance, 'now', () => looks * seconds * 1000)
  const api = { get: async () => at(looks++), list: async () => [] }
  return { host: { api: () => api }, looks: () => looks }
}

t.test('a renewal fails unless the Lease names its holder', async (t) => {
  const objects = {}
  const { host } = await fakeCluster(t, objects)
  for (const found of [undefined, { metadata: {}, spec: {} }, lease('bob', LONG_AGO)]) {
    objects[LEASE] = found
    await t.rejects(holdLock({ ...ANN, renewal: true }, host), { code: 'locked' })
  }
  objects[LEASE] = lease('ann', LONG_AGO)
  await t.resolves(holdLock({ ...ANN, renewal: true }, host))
})

t.test('a holder whose clock is far behind keeps the lock while it renews', async (t) => {
  const { host } = watching(t, 10, (look) => lease('slow', LONG_AGO.replace('00.', `0${look}.`)))
  await t.rejects(holdLock(ANN, host), { code: 'locked', message: /^slow holds/ })
})

t.test('a lock that looks expired is taken after 15 s without a renewal', async (t) => {
  const { host, looks } = watching(t, 14.99, () => lease('dead', LONG_AGO))
  t.match(await holdLock(ANN, host), { changes: [{ edits: [{ to: { holderIdentity: 'ann' } }] }] })
  t.equal(looks(), 3, 'not yet after 14.99 s')
})

t.test('a lock from a clock that is far ahead still expires', async (t) => {
  const { host } = watching(t, 20, () => lease('fast', FAR_AHEAD))
  await t.rejects(holdLock(ANN, host), { code: 'locked' })
  await t.rejects(holdLock(ANN, host), { code: 'locked' })
  await t.resolves(holdLock(ANN, host))
})

t.test('the time that the API was away does not count against the holder', async (t) => {
  const { host } = watching(t, 20, (look) =>
    look === 1 ? Promise.reject(new Error('away')) : lease('busy', FAR_AHEAD),
  )
  await t.rejects(holdLock(ANN, host), { code: 'locked' })
  await t.rejects(holdLock(ANN, host), { message: 'away' })
  await t.rejects(holdLock(ANN, host), { code: 'locked' })
})

t.test('an API server that hangs is given up on', async (t) => {
  const hanging = setInterval(() => {}, 1000)
  t.teardown(() => clearInterval(hanging))
  const api = { get: () => new Promise(() => {}), list: () => new Promise(() => {}) }
  await t.rejects(holdLock({ ...ANN, patience: 0.01 }, { api: () => api }), { code: 'api-unreachable' })
})

t.test("holding and releasing do not wait for another task's turn", async (t) => {
  const objects = {}
  const { host } = await fakeCluster(t, objects)
  const session = {
    openHost: async () => ({ ...host, live: true }),
    takeTurn: () => Promise.reject(new Error('it queued')),
  }
  const holderAfter = async (module) => {
    const request = { module, args: ANN, mode: 'unjournaled', step: {}, despiteStop: true, unqueued: true }
    await runTask(request, session, () => {}, findPlanner)
    return objects[LEASE].spec.holderIdentity
  }
  t.equal(await holderAfter('hold_lock'), 'ann')
  t.equal(await holderAfter('release_lock'), undefined)
})
