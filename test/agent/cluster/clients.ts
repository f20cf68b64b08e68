import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http2'
import { join } from 'node:path'
import t from 'tap'
import { openCri } from '#agent/clients/cri.ts'
import { openDocker } from '#agent/clients/docker.ts'
import { encode } from '#lib/protobuf.ts'
import { handlerFor } from '#agent/journal/handlers.ts'
import { criSocket, nodeName, readKubelet } from '#agent/kubeadm/kubelet.ts'
import { rolledOut } from '#agent/kubeadm/rollout.ts'
import { compareWithRunning } from '#agent/kubeadm/running-pods.ts'
import { commandOf, findStaticPod, refuseStrayManifests } from '#agent/kubeadm/static-pods.ts'
import { etcdQuorum } from '#modules/kubeadm/etcd/etcd-quorum/plan.ts'
import { scratch } from '../../support/tree.ts'
import { answerGrpc, API_MANIFEST, CONTROL_PLANE, fakeCluster, hostWith } from './fake-cluster.ts'

const MAP = '/api/v1/namespaces/default/configmaps/settings'

t.test('an API server that cannot serve is told from one that refuses', async (t) => {
  const cases = [
    ['/a', 401, 'Unauthorized', 'api-unreachable'],
    ['/b', 500, 'etcdserver: request timed out', 'api-unreachable'],
    ['/c', 504, 'Timeout', 'api-unreachable'],
    ['/d', 403, 'forbidden', 'api-error'],
    ['/e', 500, 'failed calling webhook: context deadline exceeded', 'api-error'],
    ['/pod/log', 500, 'context deadline exceeded', 'api-error'],
  ]
  const { host } = await fakeCluster(t, {}, ({ path }) => {
    const found = cases.find(([each]) => each === path)
    return found && [found[1], { message: found[2] }]
  })
  for (const [path, , , code] of cases) await t.rejects(host.api().get(path), { code }, path)
  t.equal(await host.api().get('/missing'), undefined)
  await t.rejects((await hostWith(t, {})).api().get('/'), { code: 'api-unreachable', message: /not a control plane/ })
})

t.test('a list has every page', async (t) => {
  const page = ({ query }) => [
    200,
    query.get('continue') ? { items: [2] } : { items: [1], metadata: { continue: 'x' } },
  ]
  t.same(await (await fakeCluster(t, {}, page)).host.api().list('/things'), [1, 2])
})

t.test('a patch writes only its fields, outlasts a lost race and can be undone', async (t) => {
  const objects = { [MAP]: { metadata: {}, data: { a: '1', b: '1' } } }
  let races = 1
  const { host, apply } = await fakeCluster(t, objects, ({ method }) => {
    if (method !== 'PUT' || races-- <= 0) return undefined
    objects[MAP].data.b = 'theirs'
    return [409, {}]
  })
  const change = { kind: 'api-patch', path: MAP, edits: [{ at: ['data', 'a'], from: '1', to: '2' }] }
  await apply(change, change)
  t.same(objects[MAP].data, { a: '2', b: 'theirs' })
  t.same(Object.values(await handlerFor(change).observe(change, host)), ['2'])
  await apply(...handlerFor(change).undo.inverse(change))
  t.same(objects[MAP].data, { a: '1', b: 'theirs' })
  objects[MAP].data.a = 'theirs'
  await t.rejects(apply(change), { code: 'conflict' })
})

t.test("a Secret's values reach no diff or record", async (t) => {
  const path = '/api/v1/namespaces/default/secrets/login'
  const object = { metadata: { name: 'login', annotations: { copy: 'canary' } }, data: { key: 'canary' } }
  const { host } = await fakeCluster(t, { [path]: object })
  for (const change of [
    { kind: 'api-patch', path, edits: [{ at: ['data', 'key'], from: 'canary', to: 'canary2' }] },
    { kind: 'api-create', path, object },
    { kind: 'api-delete', path },
  ]) {
    const shown = JSON.stringify([
      await handlerFor(change).diff(change, host),
      await handlerFor(change).observe(change, host),
    ])
    t.match(shown, /hidden/)
    t.notMatch(shown, /canary/)
  }
})

t.test('a rollout is over when every pod is new and available', async (t) => {
  const path = '/apis/apps/v1/namespaces/kube-system/daemonsets/kube-proxy'
  const done = { observedGeneration: 2, desiredNumberScheduled: 3, updatedNumberScheduled: 3, numberAvailable: 3 }
  const objects = {}
  const { host } = await fakeCluster(t, objects)
  for (const [status, expected] of [
    [{ observedGeneration: 1 }, 'its controller has not seen the change'],
    [{ updatedNumberScheduled: undefined }, '0 of 3 pods are updated'],
    [{ numberAvailable: 2 }, '2 of 3 pods are available'],
    [{}, true],
  ]) {
    objects[path] = { kind: 'DaemonSet', metadata: { generation: 2 }, spec: {}, status: { ...done, ...status } }
    t.equal(await rolledOut(host, path).until(), expected)
  }
})

t.test('a snapshot needs no JSON gateway, is kept only if its checksum holds, and is never replaced', async (t) => {
  const answers = { '/health': {} }
  const { host } = await fakeCluster(t, {}, ({ path }) => [answers[path] ? 200 : 503, answers[path]])
  const stateDir = scratch(t)
  const change = { kind: 'etcd-copy', name: 'before' }
  const checksum = (data) => createHash('sha256').update(data).digest()
  const copy = (data, summed) => {
    answers['/etcdserverpb.Maintenance/Snapshot'] = [data, checksum(summed)].map((blob) => encode('', 0, blob))
    return handlerFor(change).apply(change, { ...host, stateDir })
  }
  await t.rejects(copy('dat', 'data'), { message: /checksum/ })
  t.same(readdirSync(join(stateDir, 'etcd')), [])
  // Longer than one frame of HTTP/2.
  const data = Buffer.alloc(100_000, 'data')
  await copy(data, data)
  t.ok(readFileSync((await copy('later', 'later')).path).equals(Buffer.concat([data, checksum(data)])))
})

t.test('the quorum gate', async (t) => {
  let members
  const { host, etcdUrl } = await fakeCluster(t, {}, ({ path }) => [
    path === '/down/health' ? 503 : 200,
    { members, header: { member_id: '0' } },
  ])
  for (const [states, allow_downtime, refusal] of [
    ['up up up', false],
    ['down up up', false],
    ['up up down', true, /member cp2 is not healthy/],
    ['up up up up down', false, /member cp4/],
    ['up up', false, /two members/],
    ['up up learner', false, /two members/],
    ['up', false, /one member/],
    ['up', true],
  ]) {
    members = states.split(' ').map((state, id) => {
      return { ID: String(id), name: `cp${id}`, clientURLs: [`${etcdUrl}/${state}`], isLearner: state === 'learner' }
    })
    const gate = etcdQuorum({ without_this_member: true, allow_downtime }, host)
    await (refusal ? t.rejects(gate, { code: 'refused', message: refusal }, states) : t.resolves(gate, states))
  }
})

t.test('a runtime that speaks only v1alpha2', async (t) => {
  const label = (key, value) => encode(`io.kubernetes.pod.${key}`, value)
  const listed = encode('c1', 's1', encode('etcd'), '', '', 1, 2e6, label('name', 'etcd-cp1'))
  const answers = {
    ListContainers: encode(listed),
    ContainerStatus: encode(encode('c1', '', 1, 2e6, 1.7e18), encode('info', '{"pid":42}')),
  }
  const server = createServer(({ url }, response) => {
    const body = url.includes('v1alpha2') && answers[url.split('/')[2]]
    if (body) answerGrpc(response, [body])
    else response.writeHead(200, { 'grpc-status': '12' }).end()
  })
  const socket = join(scratch(t), 'cri.sock')
  t.teardown(() => server.close())
  await once(server.listen(socket), 'listening')
  const expected = { id: 'c1', name: 'etcd', pod: { name: 'etcd-cp1' }, state: 'running', started: 1.7e12, pid: 42 }
  t.match(await openCri(socket).containers('etcd'), [expected])
  t.same(await openCri(socket).containers('other'), [])
  await t.rejects(openCri(`${socket}.gone`).sandboxes(), { code: 'api-error' })
})

t.test('Docker', async (t) => {
  const Labels = { 'io.kubernetes.pod.name': 'etcd-cp1', 'annotation.kubernetes.io/config.source': 'file' }
  const State = { Running: true, Pid: 7, StartedAt: '2020-01-01T00:00:00.123456789Z' }
  const inspected = [{ Id: 'c1', Path: 'etcd', Args: ['--a'], State, Config: { Labels, Env: null } }]
  const docker = openDocker({
    query: async ([, verb]) => ({ rc: 0, stdout: verb === 'ps' ? 'c1\n' : JSON.stringify(inspected) }),
  })
  t.match(await docker.containers(), [{ pid: 7, started: 1577836800123, process: { args: ['etcd', '--a'] } }])
  t.match(await docker.sandboxes(), [
    { pod: { name: 'etcd-cp1' }, annotations: { 'kubernetes.io/config.source': 'file' } },
  ])
})

t.test('a static pod is compared with what runs', async (t) => {
  const { host } = await fakeCluster(t)
  const pod = findStaticPod(host, 'kube-apiserver')
  const args = commandOf(pod.pod)
  const annotations = { ...pod.pod.metadata.annotations, 'kubernetes.io/config.source': 'file' }
  const running = {
    name: 'kube-apiserver',
    sandboxId: 's',
    pod: { namespace: 'kube-system', name: 'kube-apiserver-cp1' },
    state: 'running',
  }
  for (const [container, reason, needsRestart] of [
    [{}],
    [{ process: { args: [...args, '--more'], env: [] } }, /other arguments/, false],
    [{ process: { args, env: ['https_proxy=x'] } }, /still runs with https_proxy$/, false],
    [{ state: 'exited', exitCode: 1 }, /exited with status 1/, true],
    [{ started: 1 }, /started before .*ca\.crt/, true],
    [{ sandboxId: 'of a pod from the API' }, /not been started/, false],
  ]) {
    const containers = () => ({
      sandboxes: async () => [{ id: 's', annotations }],
      containers: async () => [
        { ...running, started: Date.now() + 1000, process: { args, env: ['PATH=/'] }, ...container },
      ],
    })
    const difference = await compareWithRunning({ ...host, containers }, pod)
    if (reason) t.match(difference, { reason, needsRestart })
    else t.equal(difference, undefined)
  }
})

t.test('a second manifest counts whatever its ending, unless kubelet skips it', async (t) => {
  const withCopy = (name) =>
    hostWith(t, { ...CONTROL_PLANE, [`/etc/kubernetes/manifests/${name}`]: CONTROL_PLANE[API_MANIFEST] })
  for (const name of ['.hidden.yaml', 'old/kube-apiserver.yaml'])
    t.equal(refuseStrayManifests(await withCopy(name)), undefined)
  const host = await withCopy('a.bak')
  t.throws(() => refuseStrayManifests(host), { message: /a\.bak defines the same pod as .*kube-apiserver\.yaml/ })
})

t.test("kubelet's settings come from its unit and the files that it names", async (t) => {
  const host = await hostWith(t, {
    '/lib/systemd/system/kubelet.service': '[Service]\nExecStart=/usr/bin/kubelet --root-dir=/overridden\n',
    '/lib/systemd/system/kubelet.service.d/10-kubeadm.conf':
      '[Service]\nEnvironment="A=--network-plugin=cni" "B=--root-dir=/lost"\nEnvironmentFile=-/etc/default/kubelet\n' +
      'ExecStart=\nExecStart=/usr/bin/kubelet $A \\\n  $B\n',
    '/etc/default/kubelet': '# B=--no\r\nB="--root-dir /data/link --hostname-override=Edge-1"\r\n',
    '/data/link': { link: '/data/kubelet' },
    '/data/kubelet/': '',
  })
  t.same(
    [readKubelet(host).rootDir, nodeName(host), criSocket(host)],
    ['/data/kubelet', 'edge-1', '/var/run/dockershim.sock'],
  )
  t.equal(nodeName(await hostWith(t, { ...CONTROL_PLANE, '/etc/hostname': 'renamed\n' })), 'cp1')
})
