import t from 'tap'
import { planners } from '../../support/modules.ts'
import { fakeCluster } from './fake-cluster.ts'

const pod = (phase = 'Running', more = {}) => ({
  metadata: {
    name: 'db',
    namespace: 'shop',
    uid: 'u',
    labels: { app: 'db' },
    ownerReferences: [{ kind: 'StatefulSet', controller: true }],
    ...more,
  },
  spec: { nodeName: 'w1' },
  status: { phase },
})
const budget = (name, selector, namespace = 'shop') => ({
  metadata: { name, namespace },
  spec: { selector },
  status: { disruptionsAllowed: 1 },
})
const OWN = budget('own', { matchLabels: { app: 'db' } })

t.test('a pod under two budgets is refused before the cordon', async (t) => {
  for (const [name, target, other, version, refused] of [
    ['both have room', pod(), budget('all', { matchExpressions: [{ key: 'app', operator: 'Exists' }] }), 'v1', true],
    ['an empty selector takes every pod', pod(), budget('all', {}), 'v1', true],
    ['but none in the old API', pod(), budget('all', {}), 'v1beta1', false],
    ['no selector', pod(), budget('all'), 'v1', false],
    ['another namespace', pod(), budget('all', {}, 'other'), 'v1', false],
    ['a pending pod', pod('Pending'), budget('all', {}), 'v1', false],
    ['an ended pod', pod('Failed'), budget('all', {}), 'v1', false],
    ['a terminating pod', pod('Running', { deletionTimestamp: 'now' }), budget('all', {}), 'v1', false],
  ]) {
    const { host } = await fakeCluster(t, {
      '/api/v1/nodes/w1': { metadata: {}, spec: {} },
      '/api/v1/pods': { items: [target] },
      [`/apis/policy/${version}/poddisruptionbudgets`]: { items: [OWN, other] },
    })
    for (const module of ['check_drain', 'cordon', 'evict_pods']) {
      const plan = planners[module]({ node: 'w1' }, host)
      if (refused) await t.rejects(plan, { code: 'refused', message: /shop\/db \(own, all\)/ }, name)
      else await t.resolves(plan, name)
    }
  }
})
