import t from 'tap'
import { clusterRulesRemoval } from '#agent/formats/iptables.ts'
import { handlerFor } from '#agent/journal/handlers.ts'
import { joinConfiguration } from '#modules/kubeadm/reset/join-configuration.ts'
import { memberOf } from '#modules/kubeadm/reset/members.ts'
import { worthSaving } from '#modules/kubeadm/reset/view-cluster/plan.ts'
import { planners } from '../../support/modules.ts'
import { CONTROL_PLANE, fakeCluster, hostWith } from './fake-cluster.ts'

const NODE = '/api/v1/nodes/w1'
const LEASE = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/nodemend-disruption'
const MARK = 'nodemend/cordoned-by-run'
const CA = CONTROL_PLANE['/etc/kubernetes/pki/ca.crt']

function pod(name, { owner, phase = 'Running', volumes, annotations } = {}) {
  const ownerReferences = owner && [{ kind: owner, controller: true }]
  const metadata = { name, namespace: 'default', uid: name, ownerReferences, annotations }
  return { metadata, spec: { nodeName: 'w1', volumes }, status: { phase } }
}

t.test("a drain follows kubectl's rules", async (t) => {
  const items = [
    pod('web', { owner: 'ReplicaSet' }),
    pod('agent', { owner: 'DaemonSet', volumes: [{ emptyDir: {} }] }),
    pod('static', { annotations: { 'kubernetes.io/config.mirror': 'hash' } }),
    pod('done', { phase: 'Succeeded' }),
    pod('bare'),
    pod('cache', { owner: 'ReplicaSet', volumes: [{ emptyDir: {} }] }),
  ]
  const { host } = await fakeCluster(t, { '/api/v1/pods': { items } })
  const check = (rules) => planners.check_drain({ node: 'w1', ...rules }, host)
  await t.rejects(check({ delete_emptydir_data: true }), {
    message: /again: default\/bare$/,
    hint: /delete_unmanaged_pods/,
  })
  await t.rejects(check({ delete_unmanaged_pods: true }), { message: /data: default\/cache$/ })
  const { result } = await check({ delete_emptydir_data: true, delete_unmanaged_pods: true })
  t.same(result.pods, ['default/web', 'default/done', 'default/bare', 'default/cache'])
})

t.test('a blocked eviction names the pod and the budget', async (t) => {
  const objects = { '/version': { minor: '21+' }, '/api/v1/namespaces/default/pods/db': pod('db') }
  const { apply } = await fakeCluster(t, objects, ({ body }) =>
    body.apiVersion === 'policy/v1beta1'
      ? [429, { message: 'No.', details: { causes: [{ message: 'budget keep-db' }] } }]
      : undefined,
  )
  const evict = (uid) => apply({ kind: 'evict', pods: [{ namespace: 'default', name: 'db', uid }], timeout: 0 })
  await t.rejects(evict('db'), { code: 'timeout', message: /default\/db: No. budget keep-db/ })
  await t.resolves(evict('of its predecessor'))
})

t.test("only nodemend's own cordon is lifted", async (t) => {
  const byKubectl = [{ manager: 'kubectl', fieldsV1: { 'f:spec': { 'f:unschedulable': {} } } }]
  const marked = { annotations: { [MARK]: 'a run that died' } }
  const objects = {}
  const { host, apply } = await fakeCluster(t, objects)
  for (const [name, unschedulable, metadata, meanwhile, stays] of [
    ['none before', undefined, {}, undefined, false],
    ["the operator's", true, {}, undefined, true],
    ['that of a run that died', true, marked, undefined, false],
    ["the operator's, beside an old mark", true, { ...marked, managedFields: byKubectl }, undefined, true],
    ['one that the operator lifted and set again', undefined, {}, byKubectl, true],
  ]) {
    objects[NODE] = structuredClone({ metadata, spec: { unschedulable } })
    const { changes = [] } = await planners.cordon({ node: 'w1' }, host)
    await apply(...changes)
    t.equal(objects[NODE].spec.unschedulable, true)
    objects[NODE].metadata.managedFields ??= meanwhile
    await apply(
      ...changes.filter(({ temporary }) => temporary).flatMap((change) => handlerFor(change).undo.inverse(change)),
    )
    t.equal(Boolean(objects[NODE].spec.unschedulable), stays, name)
  }
})

t.test('the lock has one holder at a time, until it is released or expires', async (t) => {
  const objects = {}
  const { host, apply } = await fakeCluster(t, objects)
  const plan = async (module, holder) => (await planners[module]({ holder, seconds: 40 }, host)).changes
  const [first, rival] = [await plan('hold_lock', 'ann'), await plan('hold_lock', 'bob')]
  await apply(...first)
  await t.rejects(apply(...rival), { code: 'conflict' })
  await apply(...(await plan('release_lock', 'bob')), ...(await plan('hold_lock', 'ann')))
  await t.rejects(plan('hold_lock', 'bob'), { code: 'locked', message: /^ann holds/ })
  objects[LEASE].spec.leaseDurationSeconds = 0
  await apply(...(await plan('hold_lock', 'bob')))
  await apply(...(await plan('release_lock', 'bob')))
  await t.resolves(plan('hold_lock', 'ann'))
})

t.test("kured's lock is respected and taken", async (t) => {
  const key = 'weave.works/kured-node-lock'
  const lock = (TTL) => ({ nodeID: 'w2', created: '2020-01-01T00:00:00Z', TTL })
  const objects = {}
  const { host } = await fakeCluster(t, objects)
  const hold = (held, ...args) => {
    const metadata = { name: 'kured', namespace: 'kube-system', annotations: { [key]: JSON.stringify(held) } }
    objects['/apis/apps/v1/daemonsets'] = {
      items: [{ metadata, spec: { template: { spec: { containers: [{ args }] } } } }],
    }
    return planners.hold_lock({ holder: 'ann', seconds: 40 }, host)
  }
  const written = async (...given) => JSON.parse((await hold(...given)).changes[1].edits[0].to)
  for (const held of [lock(0), { maxOwners: 2, locks: [lock(0)] }])
    await t.rejects(hold(held), { message: /held by w2/ })
  t.match(await written(lock(1e6)), { nodeID: 'ann', TTL: 40e9 })
  t.match(await written({ locks: null }, '--concurrency=2'), { locks: [{ nodeID: 'ann' }, { nodeID: 'ann' }] })
})

t.test('a control plane is not reset unless the cluster can spare it', async (t) => {
  const base = await hostWith(t, CONTROL_PLANE)
  const host = {
    ...base,
    containers: () => ({ sandboxes() {} }),
    etcd: () => ({ status: async () => ({ leader: '1', clusterId: '1' }) }),
  }
  const healthy = { seenFrom: 'cp2', ca: CA, controlPlanes: ['cp1', 'cp2'], etcd: { clusterId: '1', others: 1 } }
  for (const [args, view, message] of [
    [{}, { controlPlanes: ['cp1'] }, /last control plane/],
    [{ targets: ['cp1', 'cp2'] }, {}, /last control plane/],
    [{}, { etcd: { clusterId: '1', others: 0 } }, /last control plane/],
    [{}, { etcd: { clusterId: '1', others: 2, trouble: 'cp3 is down' } }, /cp3 is down/],
    [{}, { etcd: { clusterId: '2', others: 1 } }, /another cluster/],
    [{}, { seenFrom: 'cp1' }, /but cp1 itself/],
    [{ destroy_cluster: 'abcdef0123' }, {}, /fingerprint/],
    [{ rejoin: true }, {}, /cluster-info names no API server/],
    [{ rejoin: true }, { clusterInfo: { server: 'https://a', ca: 'old' } }, /another CA/],
    [{ rejoin: true }, { clusterInfo: { server: 'https://a', ca: CA } }, /without a controlPlaneEndpoint/],
  ]) {
    await t.rejects(planners.judge_reset({ targets: [], ...args, view: { ...healthy, ...view } }, host), {
      code: 'refused',
      message,
    })
  }
  t.match(await planners.judge_reset({ targets: [], view: healthy }, host), {
    result: { todo: 'reset', control_plane: true },
  })
})

t.test("a member is found by its name, never by a peer's address", async (t) => {
  const members = [
    { name: 'cp1', peerUrls: ['a'] },
    { name: '', peerUrls: ['c'] },
  ]
  t.equal(memberOf(members, { name: 'cp2', peerUrls: ['a'] }), undefined)
  t.equal(memberOf(members, { name: 'cp1', peerUrls: ['c'] }), members[0])
  t.equal(memberOf(members, { name: 'cp3', peerUrls: ['c'] }), members[1])
})

t.test("what is saved of a Node is the operator's", async (t) => {
  const own = { 'example.com/rack': '7', 'flannel.alpha.coreos.com/public-ip-overwrite': '10.0.0.9' }
  const stale = { 'flannel.alpha.coreos.com/public-ip': 'x', 'projectcalico.org/IPv4Address': 'x', [MARK]: 'run' }
  const taints = [{ key: 'dedicated' }, { key: 'node.kubernetes.io/unreachable' }]
  const { annotations, spec } = worthSaving({
    metadata: { annotations: { ...own, ...stale } },
    spec: { taints, unschedulable: true },
  })
  t.same([annotations, spec.taints, spec.unschedulable], [own, [taints[0]], undefined])
})

t.test('the join configuration is in the version that kubeadm reads', async (t) => {
  const record = { name: 'w1', criSocket: '/run/cri.sock', kubeletFlags: [['node-ip', '10.0.0.2']] }
  const view = { ca: CA, controlPlaneEndpoint: 'api', clusterInfo: { server: 'https://api:8443' } }
  for (const [minor, apiVersion, kubeletExtraArgs] of [
    [18, /v1beta2/, { 'node-ip': '10.0.0.2' }],
    [30, /v1beta3/, { 'node-ip': '10.0.0.2' }],
    [31, /v1beta4/, [{ name: 'node-ip', value: '10.0.0.2' }]],
  ]) {
    t.match(joinConfiguration(record, { view }, minor), {
      apiVersion,
      nodeRegistration: { kubeletExtraArgs },
      discovery: { bootstrapToken: { apiServerEndpoint: 'api:8443', caCertHashes: [/^sha256:\w{64}$/] } },
    })
  }
})

t.test("only the cluster's firewall rules go", async (t) => {
  const saved = `*mangle
:PREROUTING ACCEPT [0:0]
COMMIT
*filter
:INPUT DROP [0:0]
:DOCKER-USER - [0:0]
:KUBE-SERVICES - [0:0]
-A INPUT -p tcp --dport 22 -m comment --comment "kubernetes admins, not -j KUBE-X" -j ACCEPT
-A INPUT -m comment --comment "kubernetes service portals" -j KUBE-SERVICES
-A FORWARD -m comment --comment "cali:S93hcgKJrXEqnTfs" -j ACCEPT
-A KUBE-SERVICES -j REJECT
COMMIT
`
  t.equal(
    clusterRulesRemoval(saved),
    `*filter
-D INPUT -m comment --comment "kubernetes service portals" -j KUBE-SERVICES
-D FORWARD -m comment --comment "cali:S93hcgKJrXEqnTfs" -j ACCEPT
-F KUBE-SERVICES
-X KUBE-SERVICES
COMMIT
`,
  )
})

t.test("only the cluster's CNI files, links and entries go", async (t) => {
  const files = Object.fromEntries([
    ...['cni0', 'flannel.1', 'kube-ipvs0', 'eth0', 'lxcbr0', 'cni-podman0'].map((name) => [
      `/sys/class/net/${name}/`,
      '',
    ]),
    ...['cbr0', 'podman'].map((name) => [`/var/lib/cni/networks/${name}/lock`, '']),
    ['/etc/cni/net.d/10-calico.conflist', '{}'],
    ['/etc/cni/net.d/87-podman.conflist', '{"name":"podman"}'],
  ])
  const output = {
    nft: 'table inet firewalld\ntable ip kube-proxy\n',
    ipset: 'blocklist\nKUBE-CLUSTER-IP\n',
    ip: '5: kube-ipvs0    inet 10.96.0.1/32 scope global',
    ipvsadm: '-A -t 10.96.0.1:443 -s rr\n-A -t 10.0.0.2:30080 -s rr\n-A -t 10.0.0.100:6443 -s rr\n',
  }
  const host = { ...(await hostWith(t, files)), live: true, query: async ([tool]) => ({ stdout: output[tool] ?? '' }) }
  const { changes } = await planners.clean_network({ cni_files: [] }, host)
  t.same(
    changes.map(({ path, stdin, argv }) => path ?? stdin ?? argv.join(' ')),
    [
      '/etc/cni/net.d/10-calico.conflist',
      '/var/lib/cni/networks/cbr0',
      'nft delete table ip kube-proxy',
      'ipset destroy KUBE-CLUSTER-IP',
      '-D -t 10.96.0.1:443\n-D -t 10.0.0.2:30080\n',
      ...['cni0', 'flannel.1', 'kube-ipvs0'].map((name) => `ip link delete ${name}`),
    ],
  )
  await t.rejects(planners.clean_network({ cni_files: ['../../passwd'] }, host), { code: 'invalid-argument' })
  await t.rejects(planners.clean_network({ cni_files: [] }, await hostWith(t, CONTROL_PLANE)), {
    message: /still part/,
  })
})
