import t from 'tap'
import { findRemains } from '#modules/kubeadm/reset/remove-gone-host/plan.ts'
import { fakeCluster } from '../cluster/fake-cluster.ts'

const pod = (name, ownerReferences) => ({ metadata: { namespace: 'default', name, ownerReferences } })
const volume = (name, ...values) => ({
  spec: {
    claimRef: { namespace: 'default', name },
    nodeAffinity:
      values.length > 0 ? { required: { nodeSelectorTerms: [{ matchExpressions: [{ values }] }] } } : undefined,
  },
})

t.test('what remains of a host that is gone', async (t) => {
  const { host } = await fakeCluster(t, {
    '/api/v1/pods': { items: [pod('lone'), pod('web', [{ kind: 'ReplicaSet', controller: true }])] },
    '/api/v1/persistentvolumes': { items: [volume('local', 'w1'), volume('mirrored', 'w1', 'w2'), volume('nfs')] },
  })
  const network = () => ({ canConnect: async (_address, port) => port !== 22 })
  const { result } = await findRemains({ node: 'w1', addresses: ['2001:db8::1'], ports: [2380] }, { ...host, network })
  t.same(result.remains, {
    answering: ['[2001:db8::1]:10250', '[2001:db8::1]:2380'],
    unmanagedPods: ['default/lone'],
    localClaims: ['default/local'],
  })
})
