import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import t from 'tap'
import { packagePath } from '#controller/model/paths.ts'
import { ensureLab, inventory, kubectl, nodemend, on, scratch, startNodemend, until } from '../lab/lab.ts'
import { apply, get, repair, rolledOut } from './disruption.ts'
import { LONG } from './long.ts'

await ensureLab('single')
const WORKERS = ['w1', 'w2']

// The manual's recipe is what is tested.
const TASKS = join(scratch, 'max-pods.yml')
const manual = readFileSync(packagePath('docs/repairs/roll-out.md'), 'utf8')
writeFileSync(TASKS, /```yaml\n([^]*?)```/.exec(manual)[1])

const APPLICATION = `
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 2
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      terminationGracePeriodSeconds: 0
      topologySpreadConstraints:
        - { maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, labelSelector: { matchLabels: { app: web } } }
      containers:
        - name: main
          image: lab.local/busybox:1
          command: [sh, -c, 'mkdir -p /www; echo served > /www/index.html; exec httpd -f -p 8080 -h /www']
          readinessProbe: { httpGet: { port: 8080 }, periodSeconds: 1 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: web }
spec: { minAvailable: 1, selector: { matchLabels: { app: web } } }
`
await apply(APPLICATION)
t.teardown(() => kubectl('delete', 'deployment/web', 'pdb/web'))
await rolledOut('web')

const rollOut = (variables) => repair('roll-out', '--limit w1,w2', `tasks=${TASKS} ${variables}`)
const maxPods = () => Promise.all(WORKERS.map((host) => on(host, 'grep ^maxPods /var/lib/kubelet/config.yaml || true')))
const nodes = async () =>
  (await kubectl('get', 'nodes', '--no-headers'))
    .match(/^\S+ +\S+/gm)
    .join(', ')
    .replace(/ +/g, ' ')
const ALL_READY = 'cp1 Ready, w1 Ready, w2 Ready'
const pods = async () => (await get('pods', '-l', 'app=web')).items

/** Asks the application's pods for their page for as long as `work` takes. Gives its result and the outages. */
async function whileServing(work) {
  const isServing = async () => {
    const addresses = (await pods()).flatMap(({ status, metadata }) =>
      metadata.deletionTimestamp ? [] : (status.podIP ?? []),
    )
    return (await on('cp1', `for ip in ${addresses.join(' ')}; do curl -sm2 $ip:8080; done; true`)).includes('served')
  }
  const answers = []
  let result
  const ended = work.then((value) => (result = value))
  while (!result) {
    answers.push(await isServing())
    await Promise.race([ended, sleep(500)])
  }
  return { ...result, outages: answers.filter((answer) => !answer).length }
}

/** "host task" for each task that changed something. */
function courseOf({ events }) {
  return events
    .filter(({ type, status }) => type === 'result' && status === 'changed')
    .map(({ host, task }) => `${host} ${task}`)
}

t.test(
  "a typo in kubelet's configuration is put back on the first node, and the application serves throughout",
  async (t) => {
    const before = await maxPods()
    const run = await whileServing(rollOut('max_pods=15O ready_timeout=15'))
    t.same([run.status, run.outages], [1, 0])
    t.match(run.failure, /w1 stays cordoned[^]*The log of kubelet[^]*maxPods[^]*w1 has been put back/)
    t.notMatch(courseOf(run).join(), /w2/)
    t.same([await maxPods(), await nodes(), run.events.at(-1).left], [before, ALL_READY, undefined])
    t.same(
      courseOf(await nodemend(['rollback', 'last', '--yes', '--json'])),
      [],
      'a rollback does not bring the typo back',
    )
  },
)

t.test('Ctrl-C in a blocked drain leaves no cordon and no lock, and nothing is evicted afterwards', async (t) => {
  await rolledOut('web')
  const needs = (count) => kubectl('patch', 'pdb/web', '--type=merge', '-p', `{"spec":{"minAvailable":${count}}}`)
  await needs(2)
  await until(async () => (await get('pdb/web')).status.disruptionsAllowed === 0)
  const before = await pods()
  const node = before[0].spec.nodeName
  const run = startNodemend(['run', 'roll-out', '-i', inventory, '-l', node, '-y', '-e', `tasks=${TASKS} max_pods=150`])
  await until(() => run.output.stdout.includes('pods to go'))
  t.match(run.output.stdout, /\[blocked\] The disruption budget default\/web would block[^]*gives up in/)
  run.child.kill('SIGINT')
  t.has(await run.ended, { status: 1 })
  t.same([await nodes(), (await get('-n', 'kube-system', 'lease/nodemend-disruption')).spec], [ALL_READY, {}])
  await until(async () => !(await on('cp1', 'ps -eo args')).includes('/agent'), 10)
  await needs(1)
  await until(async () => (await get('pdb/web')).status.disruptionsAllowed === 1)
  t.same(
    (await pods()).map(({ metadata }) => metadata.uid),
    before.map(({ metadata }) => metadata.uid),
  )
})

t.test(
  'a sound change goes node by node, a second run drains nothing, and the rollback is as careful',
  LONG,
  async (t) => {
    const before = await maxPods()
    const run = await whileServing(rollOut('max_pods=150'))
    t.same([run.status, run.outages, await maxPods()], [0, 0, ['maxPods: 150', 'maxPods: 150']])
    const steps = (host, ...tasks) => ['drain : Drain the node', ...tasks].map((task) => `${host} ${task}`)
    t.same(
      courseOf(run),
      WORKERS.flatMap((host) => steps(host, 'Let each node run more pods', 'restart kubelet')),
    )
    t.has(await rollOut('max_pods=150'), { status: 0, changes: [] })

    const undone = await whileServing(nodemend(['rollback', 'last', '--yes', '--json']))
    t.same([undone.status, undone.outages, await maxPods(), await nodes()], [0, 0, before, ALL_READY])
    const undo = ['Undo: Let each node run more pods', 'Restart what the run restarted, and wait for it']
    t.same(
      courseOf(undone),
      WORKERS.toReversed().flatMap((host) => steps(host, ...undo)),
    )
  },
)

t.test('in a playbook of your own, the node stays cordoned until a rollback has verified it', LONG, async (t) => {
  const playbook = join(scratch, 'own.yml')
  const block = [
    { lineinfile: { path: '/var/lib/kubelet/config.yaml', regexp: '^maxPods:', line: 'maxPods: 15O' } },
    { drain: { node: '{{ inventory_hostname }}' } },
    { systemd: { name: 'kubelet', state: 'restarted' } },
    { wait_for_node: { node: '{{ inventory_hostname }}', timeout: 20 } },
  ]
  writeFileSync(
    playbook,
    JSON.stringify([{ hosts: 'w1,w2', serial: 1, become: true, gather_facts: false, tasks: [{ block }] }]),
  )
  const run = await whileServing(repair(playbook, ''))
  t.same([run.status, run.outages], [1, 0])
  t.match(await nodes(), /w1 \w+,SchedulingDisabled, w2 Ready$/)
  t.match((await nodemend(['doctor', '-i', inventory])).stdout, /kubectl uncordon w1/)
  t.has(await nodemend(['rollback', 'last', '--yes']), { status: 0 })
  t.equal(await nodes(), ALL_READY)
})

t.test('a broken manifest is put back on the only control plane, with its API down', LONG, async (t) => {
  const tasks = join(scratch, 'image.yml')
  const replace = {
    path: '/etc/kubernetes/manifests/kube-apiserver.yaml',
    regexp: '(image: \\S+)$',
    replace: '\\1-typo',
  }
  writeFileSync(tasks, JSON.stringify([{ replace }]))
  const run = await repair('roll-out', '--limit cp1', `tasks=${tasks} allow_downtime=true ready_timeout=45`)
  t.match([run.status, run.failure], [1, /cp1 has been put back/])
  t.equal(await nodes(), ALL_READY)
})
