import { utimesSync } from 'node:fs'
import { uptime } from 'node:os'
import t from 'tap'
import { etcdUnitDifference, findEtcdUnit } from '#agent/kubeadm/running-etcd.ts'
import { recreateStalePods } from '#modules/kubeadm/certificates/recreate-stale-pods/plan.ts'
import { staticPods } from '#modules/kubeadm/static-pods/static-pods/plan.ts'
import { ETCD_SSL, kubespray, MANIFESTS, staticPod } from '../../support/sample-layouts.ts'
import { CONTROL_PLANE, hostWith } from './fake-cluster.ts'

const ADMIN = '/etc/kubernetes/admin.conf'
const HOUR = 3_600_000
const STARTED = Date.now() - HOUR
const RENEWED = STARTED + HOUR / 2
const RESTART = `kube-vip: it was started before ${ADMIN} last changed`
const running = (started) => ({ state: 'running', created: started - 200, started })

/** Every file is older than what runs, but for the `renewed` ones. */
async function hostOf(t, files, renewed) {
  const host = await hostWith(t, files)
  for (const [path, entry] of Object.entries(files)) {
    const date = new Date(renewed.includes(path) ? RENEWED : STARTED - HOUR)
    if (typeof entry === 'string' && !path.endsWith('/')) utimesSync(host.root + path, date, date)
  }
  return host
}

async function restarts(t, mount, renewed, container = {}) {
  const kept = Object.entries(CONTROL_PLANE).filter(([path]) => !path.startsWith(MANIFESTS))
  const files = {
    ...Object.fromEntries(kept),
    [`${MANIFESTS}/kube-vip.yaml`]: staticPod('kube-vip', {}, { '/mounted': mount }),
  }
  const containers = () => ({
    sandboxes: async () => [{ id: 's', annotations: { 'kubernetes.io/config.source': 'file' } }],
    containers: async () => [
      {
        name: 'kube-vip',
        sandboxId: 's',
        pod: { namespace: 'kube-system', name: 'kube-vip-cp1' },
        process: { args: [], env: [] },
        ...running(STARTED),
        ...container,
      },
    ],
  })
  const host = await hostOf(t, files, [renewed])
  const { changes } = await staticPods({ restart: false }, { ...host, containers })
  return changes.map(({ component, why }) => `${component}: ${why}`)
}

t.test('a static pod that mounts a renewed file is restarted', async (t) => {
  t.same(await restarts(t, ADMIN, ADMIN), [RESTART])
  t.match(await restarts(t, '/etc/kubernetes/pki/etcd', '/etc/kubernetes/pki/etcd/peer.crt'), [/peer.crt last changed/])
  t.same(await restarts(t, ADMIN, '/etc/kubernetes/scheduler.conf'), [], 'but not for another file')
  t.same(await restarts(t, '/', ADMIN), [], 'nor for a mount of the whole host')
})

t.test('so is one that was being started at that moment, since it may have mounted the old file', async (t) => {
  const after = (container) => restarts(t, ADMIN, ADMIN, container)
  t.same(await after(running(RENEWED + 100)), [RESTART])
  t.same(
    await after({ state: 'created', created: RENEWED - 100, started: 0 }),
    [RESTART],
    'also if it is still starting',
  )
  t.same(
    await after({ state: 'created', created: RENEWED + 100, started: 0 }),
    [],
    'but not one that was created later',
  )
  t.same(
    await after({ created: STARTED, started: RENEWED + 100 }),
    [],
    'nor one that `docker restart` has started again',
  )
})

t.test('so is a pod of a DaemonSet, by way of the API', async (t) => {
  const starts = { old: STARTED, starting: RENEWED + 100, new: RENEWED + 1000, mirror: STARTED }
  const pods = [...Object.keys(starts), 'pending'].map((name) => ({
    metadata: {
      name,
      namespace: 'kube-system',
      uid: name,
      labels: { name },
      ownerReferences: [{ kind: name === 'mirror' ? 'Node' : 'DaemonSet', name, controller: true }],
    },
    spec: { nodeName: 'cp1', volumes: [{ hostPath: { path: ADMIN } }] },
  }))
  const containers = [
    ...Object.entries(starts).map(([uid, started]) => ({ pod: { uid }, ...running(started) })),
    { pod: { uid: 'new' }, ...running(STARTED), state: 'exited' },
  ]
  const host = await hostOf(t, CONTROL_PLANE, [ADMIN])
  const cluster = {
    api: () => ({ list: async () => pods }),
    containers: () => ({ containers: async () => containers }),
  }
  const { changes, warnings } = await recreateStalePods({}, { ...host, ...cluster })
  t.same(
    [changes.map(({ kind, name }) => `${kind} ${name}`), warnings],
    [['recreate-pod old', 'recreate-pod starting'], []],
  )
})

t.test("etcd's unit is compared with its process", async (t) => {
  const { cp1 } = kubespray()
  const differenceOf = async ({ runs = (text) => text, renewed = [], pid = 42 }) => {
    const environ = runs(cp1['/etc/etcd.env']).replaceAll('\n', '\0')
    const host = await hostOf(t, { ...cp1, '/proc/42/environ': environ, '/proc/42/cmdline': 'etcd\0' }, renewed)
    const since = (uptime() * 1000 - HOUR) * 1000
    const query = async () => ({ rc: 0, stdout: `MainPID=${pid}\nExecMainStartTimestampMonotonic=${since}\n` })
    const network = () => ({ servedCertificate: () => Promise.reject(new Error('no answer')) })
    return etcdUnitDifference({ ...host, query, network }, findEtcdUnit(host))
  }
  const renewed = ['/etc/etcd.env']
  t.equal(await differenceOf({ renewed }), undefined, 'a file that was only written again')
  t.equal(
    await differenceOf({ renewed, runs: (text) => text.replace('etcd3=', 'other=') }),
    undefined,
    'the first members',
  )
  t.equal(
    await differenceOf({ renewed, runs: (text) => text.replaceAll('192.0.2.11', '192.0.2.9') }),
    'was started before /etc/etcd.env last changed',
  )
  t.match(await differenceOf({ renewed: [`${ETCD_SSL}/member-cp1.pem`] }), /member-cp1.pem last changed/)
  t.equal(await differenceOf({ pid: 0 }), 'is not running')
})
