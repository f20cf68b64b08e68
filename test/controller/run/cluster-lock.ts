import t from 'tap'
import { cluster, LEASE, NODE } from './cluster.ts'
import { changesOf, errorsOf, untilPrinted } from './support.ts'

const NO_ETCD = [500, { message: 'etcdserver: request timed out' }]

const optional = { cluster_lock: { optional: true, timeout: 0 } }
const drain = { name: 'drain', drain: { node: 'w1' } }
const disrupt = { name: 'disrupt', copy: { dest: '{{ dir }}/disrupted', content: 'yes' } }
/** A renewal counts for one second. */
const outlastRenewal = { pause: { seconds: 1 } }

const leaseOf = (holderIdentity) => ({
  metadata: {},
  spec: { holderIdentity, leaseDurationSeconds: 40, renewTime: new Date().toISOString() },
})

function atFirstCordon(act) {
  let done = false
  return ({ method, path }, write) => {
    if (done || method !== 'PUT' || path !== NODE) return
    done = true
    act(write)
  }
}

t.test('a lost lock stops the next step, the cordon is lifted, and a resume takes the lock again', async (t) => {
  const tasks = [{ cluster_lock: {} }, { block: [drain, outlastRenewal, disrupt] }]
  const intercept = atFirstCordon((write) => write(LEASE, leaseOf('rival')))
  const { cli, read, objects, holder } = await cluster(t, tasks, { intercept })
  const run = await cli('run site.yml')
  t.match(errorsOf(run), [{ code: 'locked', message: /lost the cluster's lock: rival holds/ }])
  t.same([run.status, read('disrupted'), objects[NODE].spec, holder()], [1, undefined, {}, 'rival'])

  objects[LEASE].spec = {}
  const resumed = await cli('resume last')
  t.same([resumed.status, read('disrupted'), objects[NODE].spec, holder()], [0, 'yes', {}, undefined])
})

t.test('a lock that a rival has had and released is lost, for every host and past ignore_errors', async (t) => {
  const tasks = [
    { cluster_lock: {}, when: "inventory_hostname == 'cp1'" },
    { ...drain, run_once: true },
    { cluster_lock: {}, ignore_errors: true, when: "inventory_hostname == 'cp1'" },
    { ...disrupt, copy: { dest: '/etc/x', content: 'yes' }, when: "inventory_hostname == 'w1'" },
  ]
  const intercept = atFirstCordon((write) => write(LEASE, { metadata: {}, spec: {} }))
  const { cli, read } = await cluster(t, tasks, { intercept, folders: { w1: {} } })
  const run = await cli('run site.yml')
  t.match(errorsOf(run).at(-1), { code: 'locked', message: /released or deleted/ })
  t.same([run.status, read('w1/etc/x')], [1, undefined])
})

t.test('an API that goes away is no loss', async (t) => {
  let [cordoned, refused] = [false, 0]
  const intercept = ({ path }) => {
    cordoned ||= path === NODE
    return cordoned && path === LEASE && ++refused ? NO_ETCD : undefined
  }
  const { cli } = await cluster(t, [{ cluster_lock: {} }, drain, outlastRenewal, disrupt], { intercept })
  const run = await cli('run site.yml')
  t.same([run.status, changesOf(run)], [0, ['cp1 drain', 'cp1 disrupt']])
  t.ok(refused > 1, 'it tried to renew, and to release')
})

t.test("a killed run's lock passes to its resume once it has run out", async (t) => {
  const wait = { name: 'wait for the file', wait_for: { path: '{{ dir }}/go', sleep: 1 } }
  const { start, cli, write, objects, holder } = await cluster(t, [{ cluster_lock: {} }, wait, disrupt])
  const run = start('run site.yml')
  await untilPrinted(run, wait.name)
  run.child.kill('SIGKILL')
  await run.ended
  t.match(holder(), `nodemend ${run.child.pid} `)
  objects[LEASE].spec.leaseDurationSeconds = 1
  write({ go: '' })
  const resumed = await cli('resume last')
  t.same([resumed.status, changesOf(resumed), holder()], [0, ['cp1 disrupt'], undefined])
})

t.test('an optional lock is taken and released where the API answers', async (t) => {
  const holders = []
  const intercept = ({ path, body }) =>
    void (path.includes('/leases') && body && holders.push(body.spec.holderIdentity))
  const { cli } = await cluster(t, [optional, disrupt], { intercept })
  t.equal((await cli('run site.yml')).status, 0)
  t.match(holders[0], /^nodemend \d+ on /)
  t.equal(holders.at(-1), undefined)
})

t.test("an optional lock that is someone else's stops the run", async (t) => {
  const { cli, read } = await cluster(t, [optional, disrupt], { lease: leaseOf('rival') })
  t.match(errorsOf(await cli('run site.yml')), [{ code: 'locked', message: /^rival holds/ }])
  t.equal(read('disrupted'), undefined)
})

t.test('it still does if the API goes away during the wait', async (t) => {
  let looks = 0
  const intercept = ({ path }) => (path === LEASE && ++looks > 1 ? NO_ETCD : undefined)
  const tasks = [{ cluster_lock: { optional: true, timeout: 1 } }, disrupt]
  const { cli, read } = await cluster(t, tasks, { lease: leaseOf('rival'), intercept })
  t.match(errorsOf(await cli('run site.yml')), [{ code: 'locked' }])
  t.equal(read('disrupted'), undefined)
})

t.test('without an API, only an optional lock lets the run go on', async (t) => {
  const tasks = [optional, disrupt, { cluster_lock: {} }]
  const { cli } = await cluster(t, tasks, { intercept: () => NO_ETCD })
  const run = await cli('run site.yml')
  t.match(run.stdout, /Going on without the Lease, since no API server answers. The cluster's lock is held on cp1/)
  t.same([changesOf(run), errorsOf(run).map(({ code }) => code)], [['cp1 disrupt'], ['api-unreachable']])
})

t.test('an optional lock that cannot be written is a warning', async (t) => {
  const intercept = ({ method }) => (method === 'POST' ? [500, { message: 'failed calling webhook' }] : undefined)
  const { cli } = await cluster(t, [optional, disrupt], { intercept })
  const run = await cli('run site.yml')
  t.same([run.status, changesOf(run)], [0, ['cp1 disrupt']])
  t.match(run.stdout, /nothing keeps kured from disrupting the cluster meanwhile: POST/)
})

t.test('a run whose API comes back without its Lease takes that again', async (t) => {
  let outage = 'ahead'
  const intercept = ({ path }, write) => {
    if (path === NODE && outage === 'ahead') outage = 'now'
    if (path !== LEASE || outage !== 'now') return undefined
    outage = 'over'
    write(LEASE, { metadata: {}, spec: {} })
    return NO_ETCD
  }
  const { cli } = await cluster(
    t,
    [{ cluster_lock: {} }, drain, outlastRenewal, { ping: {} }, { cluster_lock: {} }, disrupt],
    { intercept },
  )
  const run = await cli('run site.yml')
  t.same([run.status, outage, changesOf(run)], [0, 'over', ['cp1 drain', 'cp1 disrupt']])
})
