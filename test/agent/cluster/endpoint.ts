import t from 'tap'
import { discover } from '#agent/kubeadm/topology.ts'
import { checkEndpoint } from '#modules/kubeadm/maintenance/check-endpoint/action.ts'
import { checkEndpoint as plan } from '#modules/kubeadm/maintenance/check-endpoint/plan.ts'
import { sampleCluster } from '../../support/sample-cluster.ts'
import * as layouts from '../../support/sample-layouts.ts'
import { hostWith } from './fake-cluster.ts'

const { PLANES } = layouts

/** The action and the planner together, on hosts that are folders. */
async function gate(t, trees, host) {
  const open = (name) => hostWith(t, trees[name])
  return checkEndpoint(
    { allow_downtime: false },
    {
      host,
      inventory: { hostNames: Object.keys(trees) },
      call: async (_, args) => ({ result: {}, ...(await plan(args, await open(host))) }),
      readOn: async (name) => ({ topology: await discover(await open(name)) }),
    },
  )
}

/** The endpoint is a name, and `resolves` gives its address on each host. */
function named(resolves) {
  const trees = sampleCluster({ controlPlanes: PLANES, endpoint: 'api.example:6443', keys: 'ecdsa' })
  for (const [name, files] of Object.entries(trees)) files['/etc/hosts'] += `${resolves(name)} api.example\n`
  return trees
}

t.test('a control plane may go where every host has another way to the API', async (t) => {
  const withKubeVip = sampleCluster({ controlPlanes: PLANES, endpoint: `${layouts.VIP}:6443`, keys: 'ecdsa' })
  withKubeVip.cp1[`${layouts.MANIFESTS}/kube-vip.yaml`] = layouts.staticPod('kube-vip', {
    env: [{ name: 'address', value: layouts.VIP }],
  })
  for (const trees of [layouts.sealos(), layouts.kubeKey(3), layouts.kubespray(), layouts.behindVip(), withKubeVip])
    t.same(await gate(t, trees, 'cp1'), { result: {} })
})

t.test("Debian's 127.0.1.1 does not hide that the endpoint is this node", async (t) => {
  const trees = named((name) => (name === 'cp1' ? '127.0.1.1' : PLANES.cp1))
  await t.rejects(gate(t, trees, 'cp1'), /The API endpoint of cp2, cp3, w1 leads to this node alone/)
  t.same(await gate(t, trees, 'cp2'), { result: {} })
  await t.rejects(
    gate(t, { cp1: trees.cp1 }, 'cp1'),
    /api.example:6443 leads to this node alone/,
    'nor does a short inventory',
  )
})

t.test('one worker that depends on it is enough', async (t) => {
  await t.rejects(
    gate(
      t,
      named((name) => PLANES[name] ?? PLANES.cp2),
      'cp2',
    ),
    /The API endpoint of w1 leads to this node alone/,
  )
})
