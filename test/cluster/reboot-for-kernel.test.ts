import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { ensureLab, installKernel, kubectl, on, scratch, tryOn, until } from '../lab/lab.ts'
import { apply, deployment, get, repair, rolledOut } from './disruption.ts'

const HOSTS = Object.keys(await ensureLab('ha'))
const BUDGET = `
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: keep-db }
spec: { minAvailable: 1, selector: { matchLabels: { app: db } } }
`

const reboot = (flags = '', variables = '') => repair('reboot-for-kernel', flags, variables)
const bootIds = () => Promise.all(HOSTS.map((host) => on(host, 'cat /proc/sys/kernel/random/boot_id')))
const cordoned = async () =>
  (await get('nodes')).items.flatMap(({ metadata, spec }) => (spec.unschedulable ? metadata.name : []))

async function rebootedBy(work) {
  const before = await bootIds()
  const run = await work()
  return {
    ...run,
    rebooted: (await bootIds()).flatMap((id, index) => (id === before[index] ? [] : HOSTS[index])).join(),
  }
}

t.test('a blocking budget', async (t) => {
  await apply(`${deployment('db')}---${BUDGET}`)
  await rolledOut('db')
  await installKernel('w1')
  t.match((await reboot('--check')).stdout, /budget default\/keep-db would block the eviction of default\/db-/)
  const run = await rebootedBy(() => reboot('', 'drain_timeout=3'))
  t.match(run, { status: 1, failure: /default\/db-.*keep-db/, rebooted: /^$/ })
  t.same(await cordoned(), [])
  await kubectl('delete', 'pdb/keep-db')
})

t.test('only hosts with a pending kernel reboot, and only once', async (t) => {
  const release = await installKernel('cp3')
  const hook = join(scratch, 'after.yml')
  writeFileSync(hook, '- copy: { content: back, dest: /run/returned }\n')
  await kubectl('cordon', 'cp3')
  const run = await rebootedBy(() => reboot('', `after_return=${hook} require_paths=/proc/1/ns/cgroup`))
  t.match(run, { status: 0, failure: /^$/, rebooted: /^cp3,w1$/ })
  t.same(
    run.events.filter(({ type, module }) => type === 'result' && module === 'reboot').map(({ host }) => host),
    ['w1', 'cp3'],
  )
  t.equal(await on('cp3', 'cat /proc/sys/kernel/osrelease /run/returned'), `${release}\nback`)
  t.same(await cordoned(), ['cp3'], "the operator's cordon stays")
  t.match(await rebootedBy(reboot), { status: 0, changes: { length: 0 }, rebooted: /^$/ })
  await kubectl('uncordon', 'cp3')
  await kubectl('delete', 'deployment/db')
})

t.test('a host that returns on the old kernel halts the rollout, and is not rebooted again', async (t) => {
  const old = await on('w1', 'readlink /boot/vmlinuz')
  const release = await installKernel('w1')
  await installKernel('cp2')
  const hook = join(scratch, 'before.yml')
  writeFileSync(hook, `- command: ln -sfn ${old} /boot/vmlinuz\n`)
  t.match(await rebootedBy(() => reboot('', `before_drain=${hook}`)), {
    status: 1,
    failure: /came back on/,
    rebooted: /^w1$/,
  })
  t.match(await rebootedBy(reboot), { status: 1, failure: /came back on/, rebooted: /^$/ })
  await on('w1', `rm /boot/vmlinuz-${release}`)
  t.match(await rebootedBy(() => reboot('--limit w1')), { status: 0, rebooted: /^$/ })
})

t.test('with one etcd member down, no other control plane is touched', async (t) => {
  await on('cp3', 'mv /etc/kubernetes/manifests/etcd.yaml /root/')
  await until(async () => (await tryOn('cp3', 'curl -fs http://127.0.0.1:2381/health')).status !== 0)
  const run = await rebootedBy(reboot)
  t.match(run, { status: 1, failure: /member cp3 is not healthy/, changes: { length: 0 }, rebooted: /^$/ })
  // kubelet may overlook a manifest that comes back while it is still clearing the same pod away.
  await until(async () => (await tryOn('cp3', 'ls -d /var/lib/kubelet/pods/*/containers/etcd')).status !== 0)
  await on('cp3', 'mv /root/etcd.yaml /etc/kubernetes/manifests/')
  await until(() => on('cp3', 'curl -fs http://127.0.0.1:2381/health'))
})

t.test('the node that the endpoint leads to needs allow_downtime', async (t) => {
  await installKernel('cp1')
  t.match(await rebootedBy(reboot), { status: 1, failure: /leads to this node alone/, rebooted: /^$/ })
  const run = await rebootedBy(() => reboot('', 'allow_downtime=true'))
  t.match(run, { status: 0, failure: /^$/, rebooted: /^cp1,cp2$/ })
  t.same(await cordoned(), [])
})
