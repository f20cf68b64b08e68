// What users write repairs of their own with: the general modules, a pod that is held stopped, and the lock without an API.
import { X509Certificate } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { ensureLab, inventory, kubectl, nodemend, on, scratch, startNodemend, tryOn, until } from '../lab/lab.ts'
import { get, repair } from './disruption.ts'

await ensureLab('ha')

const PLANES = ['cp1', 'cp2', 'cp3']
const PASSWORD = 'correct-horse-battery'
const OTHER_LAPTOP = { env: { XDG_STATE_HOME: join(scratch, 'other-laptop') } }

function playbook(name: string, hosts: string, tasks: object[]): string {
  const path = join(scratch, `${name}.yml`)
  writeFileSync(path, JSON.stringify([{ hosts, gather_facts: false, become: true, tasks }]))
  return path
}

async function rollBack(t) {
  const run = await nodemend(['rollback', 'last', '--yes'])
  t.equal(run.status, 0, 'it is rolled back', { output: run.stdout + run.stderr })
}

/** Previews, applies and repeats a playbook. `observe` must give the same before and after the preview. */
async function prove(t, path: string, observe: () => Promise<unknown>, variables = '') {
  const before = await observe()
  const preview = await repair(path, '--check --diff', variables)
  t.same([preview.status, preview.failure], [0, ''], 'the preview passes')
  t.same(await observe(), before, 'and changes nothing')
  const run = await repair(path, '--diff', variables)
  t.same([run.status, run.failure], [0, ''], 'it applies')
  t.notSame(await observe(), before, 'for real')
  const again = await repair(path, '', variables)
  t.same([again.status, again.changes, again.failure], [0, [], ''], 'a second run changes nothing')
  return { before, preview, run }
}

const DEFINITIONS = `
apiVersion: v1
kind: Namespace
metadata: { name: own }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: widgets.lab.example }
spec:
  group: lab.example
  scope: Namespaced
  names: { kind: Widget, plural: widgets }
  versions:
    - { name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } } }
---
apiVersion: lab.example/v1
kind: Widget
metadata: { name: one, namespace: own }
spec: { size: 1 }
---
apiVersion: v1
kind: Secret
metadata: { name: login, namespace: own }
stringData: { word: ${PASSWORD} }
`

await t.test('k8s and k8s_info', async (t) => {
  const container = { name: 'coredns', env: [{ name: 'OWN', value: 'yes' }], resources: { limits: { cpu: 0.5 } } }
  const coredns = { api_version: 'apps/v1', kind: 'Deployment', namespace: 'kube-system', name: 'coredns' }
  const template = { spec: { enableServiceLinks: false, containers: [container] } }
  const path = playbook('objects', 'w1', [
    { 'kubernetes.core.k8s': { definition: DEFINITIONS } },
    {
      k8s: {
        api_version: 'lab.example/v1',
        kind: 'Widget',
        namespace: 'own',
        name: 'one',
        definition: { spec: { colour: 'red' } },
      },
    },
    { k8s: { ...coredns, state: 'patched', definition: { spec: { template } }, wait: true } },
    { k8s: { kind: 'cm', namespace: 'default', state: 'absent', label_selectors: ['own in (a,b)'] } },
    { k8s_info: { kind: 'Secret', namespace: 'own' }, register: 'found' },
    { debug: { var: 'found' } },
    {
      assert: { that: `found.resources[0].data.word | b64decode | length == ${PASSWORD.length}` },
      when: 'not ansible_check_mode',
    },
    { k8s_info: { kind: 'Pod', label_selectors: 'k8s-app=kube-proxy', wait: true }, register: 'pods' },
    // A worker has no such file, and a control plane has.
    ...[{}, { delegate_to: 'cp2' }].map((where) => ({
      k8s_info: { kind: 'Node', kubeconfig: '/etc/kubernetes/admin.conf' },
      register: 'nodes',
      failed_when: 'nodes.resources | length != 4',
      ...where,
    })),
    { assert: { that: ['pods.resources | length == 4', "pods.resources[0].kind == 'Pod'"] } },
  ])
  await on(
    'cp1',
    `export KUBECONFIG=/etc/kubernetes/admin.conf; kubectl create cm doomed --from-literal=a=b; kubectl label cm doomed own=a`,
  )
  const observe = async () => [
    (await get('-n', 'kube-system', 'deployment/coredns')).spec,
    await kubectl('get', 'cm,crd', '-o', 'name'),
  ]
  const { before, preview, run } = await prove(t, path, observe)
  t.notMatch(preview.stdout + run.stdout, new RegExp(`${PASSWORD}|${btoa(PASSWORD)}`), 'the Secret shows nowhere')
  const { containers, enableServiceLinks } = (await observe())[0].template.spec
  t.match([containers.length, containers[0], enableServiceLinks], [1, { image: /coredns/, env: container.env }, false])
  t.same((await get('-n', 'own', 'widget/one')).spec, { size: 1, colour: 'red' })

  await rollBack(t)
  await until(async () => !(await kubectl('get', 'ns,crd', '-o', 'name')).match(/own|widgets/))
  t.same(await observe(), before)
  await kubectl('delete', 'cm', 'doomed')

  const misspelt = playbook('misspelt', 'w1', [{ k8s: { ...coredns, definition: { spec: { replica: 3 } } } }])
  t.match((await repair(misspelt, '--check')).failure, /unknown field "spec.replica"/)
})

await t.test('kubeadm_certificate', async (t) => {
  const path = playbook('certificates', 'cp2', [{ kubeadm_certificate: { name: 'apiserver', add_sans: ['own.lab'] } }])
  const observe = () => on('cp2', 'cat /etc/kubernetes/pki/apiserver.crt')
  await on('cp2', 'mv /etc/kubernetes/pki/ca.key /root/ca.key')
  const { before } = await prove(t, path, observe).finally(() =>
    on('cp2', 'mv /root/ca.key /etc/kubernetes/pki/ca.key'),
  )
  await rollBack(t)
  t.equal(await observe(), before)
})

// The lab's API endpoint is cp1 alone.
const DOWNTIME = 'allow_downtime=true'

/** The first playbook under this heading of the manual. */
function example(heading: string): string {
  const manual = readFileSync(new URL('../../docs/playbooks.md', import.meta.url), 'utf8')
  const path = join(scratch, 'example.yml')
  writeFileSync(path, /```yaml\n([^]*?)```/.exec(manual.split(`## ${heading}\n`)[1])[1])
  return path
}

await t.test("the manual's repair of etcd's certificates", async (t) => {
  const observe = () => Promise.all(PLANES.map((host) => on(host, 'cat /etc/kubernetes/pki/etcd/server.crt')))
  const { before } = await prove(t, example('Writing a repair of your own'), observe, DOWNTIME)
  for (const pem of await observe()) t.ok(new X509Certificate(pem).checkHost('etcd.example.com'))
  await rollBack(t)
  t.same(await observe(), before)
})

await t.test("the manual's restart of containerd", async (t) => {
  const observe = () => Promise.all([...PLANES, 'w1'].map((host) => on(host, 'systemctl show -p MainPID containerd')))
  const before = await observe()
  const path = example('Using the bundled roles')
  t.match((await repair(path, '')).failure, /leads to this node alone/)
  t.same(await observe(), before, 'it refuses before the first restart')
  const run = await repair(path, '', DOWNTIME)
  t.same([run.status, run.failure], [0, ''])
  const untouched = (await observe()).filter((pid, index) => pid === before[index])
  t.same(untouched, [], 'every host has a new containerd')
  t.notMatch(await kubectl('get', 'nodes'), /SchedulingDisabled|NotReady/)
})

const list = playbook('members', 'cp1', [
  { etcd_member: {}, register: 'etcd' },
  { debug: { msg: '{{ etcd.members | length }} members' } },
])
const countMembers = async () => /(\d) members/.exec((await repair(list, '--check')).stdout)?.[1]

await t.test('etcd_member', async (t) => {
  const path = playbook('learner', 'cp1', [
    { etcd_member: { state: 'present', name: 'cp4', peer_urls: 'https://10.213.0.21:2380' } },
  ])
  const { run } = await prove(t, path, countMembers)
  t.match(run.changes, [/^copy etcd's data/, /^add an etcd learner/])
  await rollBack(t)
  t.equal(await countMembers(), '3')
})

const runs = async (host: string, program: string) =>
  (await tryOn(host, `grep -qx ${program} /proc/[0-9]*/comm`)).status === 0
const ready = () =>
  until(() =>
    Promise.all(
      PLANES.map((host) =>
        on(
          host,
          'kubectl --kubeconfig /etc/kubernetes/admin.conf -s https://127.0.0.1:6443 --tls-server-name kubernetes get --raw /readyz',
        ),
      ),
    ),
  )

await t.test('a member is held stopped, replaced by a learner, and promoted', async (t) => {
  const stop = playbook('stop', 'cp3', [{ static_pods: { components: ['etcd'], state: 'stopped' } }])
  await prove(t, stop, () => runs('cp3', 'etcd'))
  const doctor = await nodemend(['doctor', '-i', inventory])
  t.match(doctor.stdout, /held stopped/, 'doctor says so')
  t.match(
    (await repair('restart-control-plane', '--limit cp3')).failure,
    /etcd is held stopped/,
    'a repair does not start it',
  )
  const costly = playbook('costly', 'cp1', [{ etcd_member: { state: 'absent', name: 'cp2' } }])
  t.match((await repair(costly, '')).failure, /no quorum without cp2/)
  await rollBack(t)
  t.ok(await runs('cp3', 'etcd'), 'the rollback starts it')

  const member = { name: 'cp3', peer_urls: 'https://10.213.0.13:2380' }
  const replace = playbook('replace', 'cp3', [
    { static_pods: { components: ['etcd'], state: 'stopped' } },
    { etcd_member: { ...member, state: 'absent' }, delegate_to: 'cp1' },
    { file: { path: '/var/lib/etcd/member', state: 'absent' } },
    { etcd_member: { ...member, state: 'present' }, delegate_to: 'cp1' },
    { static_pods: { components: ['etcd'], state: 'started', healthy: false } },
    { etcd_member: { ...member, state: 'present', learner: false }, delegate_to: 'cp1' },
    { etcd_quorum: {} },
  ])
  const [preview, run] = [await repair(replace, '--check'), await repair(replace, '')]
  t.same([preview.failure, run.failure], ['', ''])
  t.match([preview.changes.at(-1), run.changes.at(-1)], [/^promote/, /^promote/])
})

await t.test('a pod is stopped although containerd has lost track of its task', async (t) => {
  const ctr = 'ctr -n k8s.io'
  const own = await on('cp3', `${ctr} containers ls -q 'labels."io.kubernetes.container.name"==kube-scheduler'`)
  const tasks = await on('cp3', `${ctr} tasks ls -q`)
  const id = own.split('\n').find((each) => tasks.includes(each))
  await on('cp3', `${ctr} tasks kill -s KILL ${id}`)
  // Started behind the back of CRI, which goes on listing the container as exited.
  await until(() => on('cp3', `${ctr} tasks start --detach --null-io ${id} && echo started`))
  const stop = playbook('leak', 'cp3', [{ static_pods: { components: ['kube-scheduler'], state: 'stopped' } }])
  t.match(await repair(stop, ''), { status: 0, failure: '' })
  t.notMatch(await on('cp3', `${ctr} tasks ls -q`), id)
  await rollBack(t)
})

await t.test('the lock holds while every API server is stopped and started', async (t) => {
  const lock = { cluster_lock: { optional: true, timeout: 0 } }
  const hold = (state: string) => ({ static_pods: { components: ['kube-apiserver'], state } })
  const gate = (name: string) => [
    { copy: { dest: `/run/${name}-reached`, content: '' } },
    { wait_for: { path: `/run/${name}`, sleep: 1 } },
  ]
  const rivalBook = playbook('rival', 'w1', [lock])
  const rival = () => nodemend(['run', rivalBook, '-i', inventory, '--yes'], OTHER_LAPTOP)
  const onAll = (command: string) => Promise.all(PLANES.map((host) => on(host, command)))
  await onAll('rm -f /run/down* /run/up*')

  const holder = startNodemend([
    'run',
    playbook('outage', 'cp*', [lock, hold('stopped'), ...gate('down'), hold('started'), ...gate('up'), { ping: {} }]),
    '-i',
    inventory,
    '--yes',
  ])
  t.teardown(() => holder.child.kill('SIGKILL'))
  await until(() => onAll('test -e /run/down-reached'))
  t.match(await rival(), { status: 1, stdout: /holds the cluster's lock on cp/ }, 'with the API down')
  await onAll('touch /run/down')
  await until(() => onAll('test -e /run/up-reached'))
  await ready()
  t.match(await rival(), { status: 1, stdout: /holds the cluster's lock on cp/ }, 'and with the API back')

  holder.child.kill('SIGKILL')
  await holder.ended
  t.match(await nodemend(['abort', 'last']), { status: 0, stdout: /the cluster's lock/ })
  t.match(await rival(), { status: 0 }, 'abort frees it')
})
