import { join } from 'node:path'
import t from 'tap'
import { lockHost } from '#agent/journal/host-lock.ts'
import { Journal } from '#agent/journal/journal.ts'
import { Pending } from '#agent/journal/pending.ts'
import { holdLock } from '#modules/kubeadm/maintenance/cluster-lock/plan.ts'
import { fakeCluster, hostWith } from '../../test/agent/cluster/fake-cluster.ts'
import { clusterLocks, cordonOf } from '../shared/cluster/marks.ts'
import { leftovers } from './collect.ts'

t.test("doctor reads what the host's lock, pending.json and the journal hold", async (t) => {
  const host = await hostWith(t, {})
  const state = join(host.root, host.stateDir)
  t.same(leftovers.read({ host }), { lock: undefined, temporary: [] })

  const journal = new Journal(state, 'run-1')
  const intend = (summary, temporary) =>
    journal.intend({
      step: { key: summary, name: summary, order: 1, block: 'play' },
      change: { kind: 'api-patch', path: '/api/v1/nodes/w1', edits: [], temporary },
      digest: summary,
      report: { kind: 'api-patch', summary, why: 'cordon' },
    })
  intend('edit node w1', true)
  intend('edit node w2', false)
  journal.markUndone(intend('edit node w3', true))
  new Pending(state).add('runs', ['run-1'])
  const controller = new AbortController()
  const lock = await lockHost(
    state,
    { id: 'run-1', playbook: 'site', operator: 'me' },
    { leaving: controller.signal },
    () => {},
  )
  lock.shareWith(process.ppid, { argv: ['sleep'] })
  const processes = [
    { pid: process.pid, isAgent: true },
    { pid: process.ppid, isAgent: false },
  ]
  t.match(leftovers.read({ host }).lock, { run: 'run-1', playbook: 'site', leaving: false, processes })
  t.same(leftovers.read({ host }).temporary, [{ run: 'run-1', changes: ['edit node w1: cordon'] }])
  controller.abort()
  t.equal(leftovers.read({ host }).lock.leaving, true)
  lock.release()
  t.equal(leftovers.read({ host }).lock, undefined)
})

t.test("doctor reads the cluster's locks as a run writes them", async (t) => {
  const kured = { metadata: { namespace: 'ops', name: 'kured' }, spec: { template: { spec: { containers: [{}] } } } }
  const { host } = await fakeCluster(t, { '/apis/apps/v1/daemonsets': { items: [kured] } })
  const holder = 'nodemend 7 on laptop'
  const [{ object: lease }, { edits }] = (await holdLock({ holder, seconds: 40 }, host)).changes
  const withLock = (lock) => [{ ...kured, metadata: { ...kured.metadata, annotations: { [edits[0].at[2]]: lock } } }]
  const expires = Date.parse(lease.spec.renewTime) + 40_000
  t.same(clusterLocks([lease], withLock(edits[0].to)), [
    { place: 'the Lease kube-system/nodemend-disruption', holder, expires },
    { place: "kured's lock on the DaemonSet ops/kured", holder, expires },
  ])
  t.same(clusterLocks([{ ...lease, spec: {} }], withLock(edits[0].to.replace(holder, 'w1'))), [])
})

t.test("a run's mark counts only on a Node that is cordoned", async (t) => {
  const cordon = (mark, unschedulable) =>
    cordonOf({ metadata: { annotations: { [mark]: 'r' } }, spec: { unschedulable } })
  t.same(cordon('nodemend/cordoned-by-run', true), { run: 'r', onPurpose: false })
  t.same(cordon('nodemend/left-cordoned-by-run', true), { run: 'r', onPurpose: true })
  t.equal(cordon('nodemend/left-cordoned-by-run', undefined), undefined)
  t.equal(cordon('example.com/rack', true), undefined)
})
