import t from 'tap'
import { handlerFor } from '#agent/journal/handlers.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { findStaticPod, findStrayManifests } from '#agent/kubeadm/static-pods.ts'
import { readRoles } from '#agent/kubeadm/topology.ts'
import { parseArgs } from '#protocol/spec.ts'
import { planners, SPECS } from '../../support/modules.ts'
import { CONTROL_PLANE, hostWith } from './fake-cluster.ts'

const [MANIFEST, HELD] = ['etcd.yaml', '.stopped.etcd.yaml'].map((name) => `/etc/kubernetes/manifests/${name}`)
const { [MANIFEST]: ETCD, ...WITHOUT_ETCD } = CONTROL_PLANE

/** Its kubelet is down. Its runtime has etcd, and a pod whose name begins the same. */
async function node(t, files) {
  const annotations = { 'kubernetes.io/config.source': 'file' }
  let sandboxes = ['etcd', 'etcd-events'].map((id) => ({
    id,
    ready: true,
    annotations,
    pod: { name: `${id}-cp1`, namespace: 'kube-system' },
  }))
  let containers = sandboxes.map(({ id, pod }) => ({ id, name: 'etcd', sandboxId: id, pod, state: 'running' }))
  const runtime = {
    sandboxes: async () => sandboxes,
    containers: async () => containers,
    stop: async () => {},
    remove: async (id) => (containers = containers.filter((each) => each.id !== id)),
    removeSandbox: async (id) => (sandboxes = sandboxes.filter((each) => each.id !== id)),
  }
  const commands = []
  const events = { '/etc/kubernetes/manifests/events.yaml': ETCD.replace(/^ {2}name: etcd$/m, '  name: etcd-events') }
  const host = {
    ...(await hostWith(t, { ...files, ...events })),
    live: true,
    containers: () => runtime,
    query: async () => ({ rc: 0, stdout: 'ActiveState=inactive\nMainPID=0\n' }),
    run: async ({ argv }) => commands.push(argv.slice(1).join(' ')) && { rc: 0 },
  }
  const plan = async (args) =>
    planners.static_pods(parseArgs(SPECS.get('static_pods'), { components: 'etcd', ...args }), host)
  const apply = async (args) => {
    const { changes } = await plan(args)
    for (const change of changes) await handlerFor(change).apply(change, host)
    return changes.length
  }
  return { host, plan, apply, commands, running: () => containers.map(({ id }) => id) }
}

t.test('a stopped pod leaves its host what it was, and only `started` starts it', async (t) => {
  const { host, plan, apply, running } = await node(t, CONTROL_PLANE)
  const [roles, { flags }] = [readRoles(host), findEtcd(host)]
  const stop = { components: 'etcd,kube-apiserver', state: 'stopped' }
  t.same(
    (await plan(stop)).changes.map(({ component }) => component),
    ['kube-apiserver', 'etcd'],
  )
  t.same([await apply(stop), await apply(stop), running()], [2, 0, ['etcd-events']])
  t.same(
    [readRoles(host), findEtcd(host).flags, findEtcd(host).sources, findStrayManifests(host)],
    [roles, flags, [HELD], []],
  )
  await t.rejects(plan({ restart: true }), { code: 'refused', message: /etcd is held stopped/ })
  t.throws(() => planners.check_manifests({}, host), { code: 'refused' })
  t.equal(await apply({ state: 'started' }), 1)
  t.match(findStaticPod(host, 'etcd'), { path: MANIFEST, text: ETCD, stopped: false })
})

t.test('a run that was killed after the rename is finished by the next', async (t) => {
  const { apply, running } = await node(t, { ...WITHOUT_ETCD, [HELD]: ETCD })
  t.same([await apply({ state: 'stopped' }), running()], [1, ['etcd-events']])
})

t.test('a manifest that has appeared beside the held one is not replaced', async (t) => {
  const { plan } = await node(t, { ...CONTROL_PLANE, [HELD]: ETCD })
  for (const state of ['stopped', 'started']) await t.rejects(plan({ state }), { message: /each define etcd/ })
  await t.rejects(plan({ state: 'stopped', components: null }), { message: /needs `components`/ })
})

t.test('an etcd that is a unit is held by a drop-in', async (t) => {
  const unit = '[Service]\nExecStart=/usr/local/bin/etcd --initial-advertise-peer-urls=https://192.0.2.11:2380\n'
  const { host, plan, apply, commands } = await node(t, { ...WITHOUT_ETCD, '/etc/systemd/system/etcd.service': unit })
  const dropIn = () => host.files.readText('/etc/systemd/system/etcd.service.d/nodemend-stopped.conf')
  t.same([await apply({ state: 'stopped' }), await apply({ state: 'stopped' })], [1, 0])
  t.match(dropIn(), /^ConditionPathExists=!/m)
  await t.rejects(plan({}), { message: /held stopped/ })
  await apply({ state: 'started' })
  t.same(
    [dropIn(), commands],
    [undefined, ['daemon-reload', 'stop etcd.service', 'daemon-reload', 'start --no-block etcd.service']],
  )
})
