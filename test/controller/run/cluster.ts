import { fileURLToPath } from 'node:url'
import { fakeCluster } from '../../agent/cluster/fake-cluster.ts'
import { project } from './support.ts'

export const LEASE = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/nodemend-disruption'
export const NODE = '/api/v1/nodes/w1'
const PRELOAD = fileURLToPath(new URL('fixtures/kubernetes-root.cjs', import.meta.url))

/** One pod on w1, under a budget that has no room. */
const GUARDED_POD = {
  metadata: {
    name: 'db',
    namespace: 'shop',
    uid: 'u',
    labels: { app: 'db' },
    ownerReferences: [{ kind: 'StatefulSet', controller: true }],
  },
  spec: { nodeName: 'w1' },
  status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] },
}

export function blockedDrain() {
  const budget = {
    metadata: { name: 'keep-db', namespace: 'shop' },
    spec: { selector: {} },
    status: { disruptionsAllowed: 0 },
  }
  const evictions = []
  return {
    evictions,
    objects: {
      '/api/v1/pods': { items: [GUARDED_POD] },
      '/api/v1/namespaces/shop/pods/db': GUARDED_POD,
      '/apis/policy/v1/poddisruptionbudgets': { items: [budget] },
    },
    intercept({ path }) {
      if (!path.endsWith('/eviction')) return undefined
      evictions.push(path)
      return [429, { message: "Cannot evict pod as it would violate the pod's disruption budget." }]
    },
  }
}

/** w1 is Ready, and has renewed its Lease at each look unless `isSilent` is set. */
export function liveNode() {
  let renewals = 0
  const node = {
    isSilent: false,
    objects: {
      [NODE]: { metadata: { name: 'w1' }, spec: {}, status: { conditions: [{ type: 'Ready', status: 'True' }] } },
    },
    intercept({ path }) {
      if (!path.endsWith('/kube-node-lease/leases/w1')) return undefined
      return [200, { spec: { renewTime: new Date(node.isSilent ? renewals : ++renewals).toISOString() } }]
    },
  }
  return node
}

/** A live control plane whose API server is the fake. `intercept` also gets the function that stores an object. */
export async function cluster(t, tasks, { lease, objects: more, intercept = () => undefined, ...rest } = {}) {
  const objects = {
    '/version': { minor: '30' },
    [NODE]: { metadata: { name: 'w1' }, spec: {} },
    [LEASE]: lease,
    ...more,
  }
  const { host, write } = await fakeCluster(t, objects, (request) => intercept(request, write))
  const site = await project(t, { tasks, live: 'cp1', ...rest })
  const runtime = `#!/bin/sh\nKUBERNETES_ROOT='${host.root}' exec '${process.execPath}' -r '${PRELOAD}' "$@"\n`
  site.write({ node: { content: runtime, mode: 0o755 } })
  return { ...site, objects, holder: () => objects[LEASE]?.spec.holderIdentity }
}
