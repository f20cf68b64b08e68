// upgrade-cluster across two minor versions, on three control planes that are in use.
import t from 'tap'
import { ensureLab, kubectl, on, packaged, serve, spoilLab, until } from '../lab/lab.ts'
import { becomesClean } from './doctoring.ts'
import { apply, getJson, podSpec } from './moving.ts'
import { SUCCESS, whileWriting } from './setting-addresses.ts'
import {
  addFlag,
  assertUpgraded,
  kubeadmConfig,
  MANIFESTS,
  run,
  runningConfigOf,
  runningWith,
  stateOf,
  UNCHANGED,
} from './upgrading.ts'

const addresses = await ensureLab('ha', { version: '1.32.3', fresh: true })
spoilLab()
const HOSTS = Object.keys(addresses)
const PLANES = ['cp1', 'cp2', 'cp3']
const EVENT_COLUMNS = ':.lastTimestamp,:.involvedObject.name,:.reason,:.message'
const version = '1.34.3'
const upgrade = (variables = {}, ...flags: string[]) => run('upgrade-cluster', { version, ...variables }, ...flags)
// Otherwise no node has an API while cp1's server restarts.
const further = ['cp2', 'cp3'].map((host) => `${addresses[host]} api.lab\n`).join('')
await Promise.all(HOSTS.map((host) => on(host, 'cat >> /etc/hosts', { input: further })))
await packaged()
for (const each of ['1.33.4', version]) await serve(each)

const labels = { app: 'web' }
const named = { metadata: { name: 'web' } }
const web = podSpec({
  command: ['httpd', '-f', '-p', '8080', '-h', '/etc'],
  readinessProbe: { httpGet: { path: '/hostname', port: 8080 }, periodSeconds: 1 },
  lifecycle: { preStop: { exec: { command: ['sleep', '4'] } } },
})
const budget = (minAvailable: number) => ({
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  ...named,
  spec: { minAvailable, selector: { matchLabels: labels } },
})
// Both replicas start on one control plane, where only a drain keeps them serving.
const ELSEWHERE = ['cp1', 'cp3', 'w1']
await kubectl('cordon', ...ELSEWHERE)
await apply(
  {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    ...named,
    spec: {
      replicas: 2,
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: {
          ...web,
          terminationGracePeriodSeconds: 5,
          tolerations: [{ key: 'node-role.kubernetes.io/control-plane' }],
        },
      },
    },
  },
  { apiVersion: 'v1', kind: 'Service', ...named, spec: { selector: labels, ports: [{ port: 8080 }] } },
  budget(1),
)
await kubectl('rollout', 'status', 'deployment/web', '--timeout=120s')
await kubectl('uncordon', ...ELSEWHERE)

for (const host of PLANES) await addFlag(host, 'kube-apiserver', '--event-ttl=2h')
await addFlag('cp2', 'kube-scheduler', '--kube-api-burst=150')
await addFlag('cp3', 'kube-controller-manager', '--feature-gates=PodDisruptionConditions=true')
await on('cp2', `sed -i 's/cpu: 100m/cpu: 120m/' ${MANIFESTS}/etcd.yaml`)
await on('w1', `printf 'maxPods: 77\\n' >> /var/lib/kubelet/config.yaml; systemctl restart kubelet`)
for (const host of PLANES) await until(async () => (await runningWith(host, 'kube-apiserver')).includes('--event-ttl'))
await becomesClean(t, '--only', 'control-plane-health,pending-restart')

await t.test('what would break is refused before any change', async (t) => {
  const before = await stateOf(HOSTS)
  const refused = async (variables, reason: RegExp, ...flags: string[]) =>
    t.match(await upgrade(variables, ...flags), { status: 1, failure: reason, changes: { length: 0 } }, reason.source)
  await refused({}, /kube-controller-manager v1.34.3 says: unrecognized feature gate: PodDisruptionConditions/)
  await refused({ version: '1.31.4' }, /cannot go back to v1.31.4/)
  await refused({ version: '1.33.9' }, /has no kubeadm v1.33.9 Choose a version that it has: v1.33.4/)
  await refused({ version: '1.35.0' }, /v1.35\/deb\/ cannot be fetched/)
  await refused({}, /this run lacks cp2, cp3/, '--limit', 'cp1,w1')
  await apply(budget(2))
  await until(async () => (await getJson('pdb/web')).status.disruptionsAllowed === 0)
  await refused({ version: '1.33.4' }, /default\/web.*loosen its budget/, '--check')
  await apply(budget(1))
  await on('w1', 'touch /etc/kubernetes/kubelet.env')
  await refused({}, /kubespray manages this cluster.*allow_installer=kubespray/)
  await on('w1', 'rm /etc/kubernetes/kubelet.env')
  t.same(await stateOf(HOSTS), before)
})

await t.test('a check says what is kept, and changes nothing', async (t) => {
  t.match(await run('reconfigure', { controller_manager_feature_gates: { PodDisruptionConditions: null } }), SUCCESS)
  const before = await stateOf(HOSTS)
  const checked = await upgrade({}, '--check')
  t.match(checked, SUCCESS)
  t.same(checked.said.match(/(?<=The upgrade keeps ).*/g).sort(), [
    '--event-ttl of kube-apiserver.',
    '--event-ttl of kube-apiserver.',
    'maxPods of kubelet.',
    'resources.requests.cpu of etcd; --event-ttl of kube-apiserver; --kube-api-burst of kube-scheduler.',
  ])
  t.same(await stateOf(HOSTS), before)
})

await t.test('it goes from 1.32 to 1.34 in one command', async (t) => {
  const { clusterIP } = (await getJson('service/web')).spec
  const asking = `while :; do curl -fso /dev/null -m 1 http://${clusterIP}:8080/hostname && date +%s.%N; sleep 0.2; done > /root/served`
  await on('w1', 'cat > /root/ask; systemd-run -q --unit ask sh /root/ask', { input: asking })
  const started = Date.now() / 1000
  const upgraded = await whileWriting(
    t,
    PLANES.map((host) => addresses[host]),
    upgrade,
  )
  t.comment(`${upgraded.seconds} s`)
  t.match(upgraded, SUCCESS)
  const times = [
    started,
    ...(await on('w1', 'systemctl stop ask; cat /root/served')).split('\n').map(Number),
    Date.now() / 1000,
  ]
  const longest = Math.max(...times.slice(1).map((time, index) => time - times[index]))
  const gaps = times.flatMap((time, index) => (time - times[index - 1] > 2 ? new Date(time * 1000).toISOString() : []))
  t.comment(`answers came late at ${gaps.join(', ') || 'no time'}`)
  if (gaps.length > 0) t.comment(await kubectl('get', 'events', '-o', `custom-columns=${EVENT_COLUMNS}`))
  t.ok(longest < 2.5, `the Deployment kept serving: ${times.length - 2} answers, at most ${longest.toFixed(1)} s apart`)
  await assertUpgraded(t, HOSTS, version)
  t.match(upgraded.said, /saved \S+\.tar/, 'a backup was taken')
})

await t.test('the edits are still in force', async (t) => {
  for (const host of PLANES) t.match(await runningWith(host, 'kube-apiserver'), '--event-ttl=2h')
  t.match(await kubeadmConfig(), /name: event-ttl\s+value: 2h/, 'what all had is in kubeadm-config')
  const bursts = await Promise.all(
    PLANES.map(async (host) => (await runningWith(host, 'kube-scheduler')).includes('burst=150')),
  )
  t.same(bursts, [false, true, false], "one node's flag is on that node")
  t.equal((await getJson('-n', 'kube-system', 'pod/etcd-cp2')).spec.containers[0].resources.requests.cpu, '120m')
  t.same([(await runningConfigOf('w1')).maxPods, (await runningConfigOf('cp1')).maxPods], [77, 110])
})

await t.test('doctor is silent, and a second run changes nothing', async (t) => {
  const { findings } = await becomesClean(t)
  t.same(
    findings.filter(({ check }) => check === 'manifest-edits'),
    [],
  )
  const before = await stateOf(HOSTS)
  t.match(await upgrade(), { ...UNCHANGED, said: /Every node has v1.34.3/ })
  t.same(await stateOf(HOSTS), before)
})
