// reconfigure on one control plane, with the examples of its page.
import { randomBytes } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { ensureLab, inventory, kubectl, nodemend, on, scratch, spoilLab, startNodemend } from '../lab/lab.ts'
import { becomesClean } from './doctoring.ts'
import { LONG } from './long.ts'
import { getJson } from './moving.ts'
import { etcdctl } from './recovering.ts'
import { outcomeOf, rollBack, SUCCESS } from './setting-addresses.ts'
import { kubeadmConfig, MANIFESTS, run, runningConfigOf, runningWith, stateOf, UNCHANGED } from './upgrading.ts'

const HOSTS = Object.keys(await ensureLab('single'))
const PAGE = readFileSync(new URL('../../docs/repairs/reconfigure.md', import.meta.url), 'utf8')
const reconfigure = (variables: object, ...flags: string[]) => run('reconfigure', variables, ...flags)
const filesOf = async (hosts: string[]) => (await stateOf(hosts)).map((text) => text.replace(/\n\d+$/, ''))

/** Saves the page's block that starts with that name in a comment. */
function saveExample(name: string, edit = (text: string) => text): void {
  writeFileSync(join(scratch, name), edit(new RegExp(`^# ${name}\\n[^\`]*`, 'm').exec(PAGE)[0]))
}
const runExample = (name: string) =>
  outcomeOf(
    startNodemend(['run', 'reconfigure', '-i', inventory, '-e', `@${name}`, '--yes', '--json'], { cwd: scratch }),
  )

await t.test('a flag that stops the API server is put back', async (t) => {
  const before = await stateOf(HOSTS)
  t.match(await reconfigure({ apiserver_args: { 'event-tl': '2h' } }), {
    status: 1,
    failure: /kube-apiserver would not start: unknown flag: --event-tl/,
    changes: { length: 0 },
  })
  const failed = await reconfigure({ apiserver_args: { 'authorization-mode': 'Node,RBAC,Nonsense' } })
  t.comment(`${failed.seconds} s: ${failed.failure}`)
  t.match(failed, { status: 1, failure: /cp1 has been put back and works again[^]*"Nonsense" is not a valid mode/ })
  t.equal(await kubectl('get', '--raw', '/readyz'), 'ok')
  t.same(await stateOf(HOSTS), before)
})

await t.test('settings of every component come into force, and go again', LONG, async (t) => {
  spoilLab()
  const before = await filesOf(HOSTS)
  const wanted = {
    etcd_args: { 'quota-backend-bytes': 4294967296 },
    apiserver_args: { 'enable-admission-plugins': ['NodeRestriction', 'DenyServiceExternalIPs'], profiling: false },
    controller_manager_args: { 'bind-address': '0.0.0.0' },
    scheduler_feature_gates: { ContextualLogging: false },
    scheduler_volumes: [{ name: 'scratch', hostPath: '/var/lib/scratch', pathType: 'DirectoryOrCreate' }],
    kubelet_config: { maxPods: 150, syncFrequency: '2m', evictionHard: { 'memory.available': '1Mi' } },
    kube_proxy_config: { metricsBindAddress: '0.0.0.0:10249' },
  }
  t.match(await reconfigure(wanted), SUCCESS)
  t.match(await runningWith('cp1', 'etcd'), '--quota-backend-bytes=4294967296')
  t.match(await runningWith('cp1', 'kube-apiserver'), /=NodeRestriction,DenyServiceExternalIPs .*--profiling=false/)
  t.match(await runningWith('cp1', 'kube-scheduler'), '--feature-gates=ContextualLogging=false')
  t.has(await runningConfigOf('w2'), { maxPods: 150, syncFrequency: '2m0s' })
  t.match(await on('w1', 'curl -fs http://10.213.0.22:10249/proxyMode'), 'iptables')
  t.match(await kubeadmConfig(), /name: scratch/)
  t.match((await getJson('-n', 'kube-system', 'configmap/kubelet-config')).data.kubelet, 'maxPods: 150')
  t.same(
    (await becomesClean(t)).findings.filter(({ check }) => check === 'manifest-edits'),
    [],
    'kubeadm-config has it all',
  )
  t.match(await reconfigure(wanted), UNCHANGED)

  const drift = () => nodemend(['drift', 'reconfigure', '-i', inventory, '-e', JSON.stringify(wanted)])
  t.equal((await drift()).status, 0)
  await on('w2', 'sed -i "s/maxPods: 150/maxPods: 151/" /var/lib/kubelet/config.yaml')
  t.match(await drift(), { status: 2, stdout: /w2[^]*maxPods/ }, 'a drift check reports the node that differs')
  await on('w2', 'sed -i "s/maxPods: 151/maxPods: 150/" /var/lib/kubelet/config.yaml')
  t.match(await rollBack(), SUCCESS)
  t.same((await filesOf(HOSTS)).slice(1), before.slice(1), 'a rollback restores the files')

  t.match(await reconfigure({ controller_manager_args: wanted.controller_manager_args }), SUCCESS)
  t.match(await reconfigure({ controller_manager_args: { 'bind-address': null } }), SUCCESS)
  t.match(
    await runningWith('cp1', 'kube-controller-manager'),
    '--bind-address=127.0.0.1',
    "kubeadm's own value is back",
  )
  t.notMatch(await kubeadmConfig(), 'bind-address')
})

await t.test('kubelet and kube-proxy are put back too', LONG, async (t) => {
  const before = (await filesOf(HOSTS)).slice(1)
  const refused = async (variables, reason: RegExp) =>
    t.match(await reconfigure(variables), { status: 1, failure: reason }, reason.source)
  await refused({ kubelet_config: { maxPod: 1 } }, /kubelet has no setting maxPod/)
  await refused({ kubelet_feature_gates: { Nonsense: true } }, /unrecognized feature gate: Nonsense/)
  await refused({ etcd_args: { 'data-dir': '/srv/etcd' } }, /does not change --data-dir/)
  await refused(
    { kubelet_config: { tlsCertFile: '/no.crt', tlsPrivateKeyFile: '/no.key' } },
    /cp1 has been put back[^]*no\.crt/,
  )
  await refused({ kube_proxy_config: { mode: 'nonsense' } }, /kube-proxy has its earlier settings[^]*nonsense/)
  t.same((await filesOf(HOSTS)).slice(1), before)
  t.notMatch((await getJson('-n', 'kube-system', 'configmap/kube-proxy')).data['config.conf'], 'nonsense')
  await kubectl('-n', 'kube-system', 'rollout', 'status', 'daemonset/kube-proxy', '--timeout=60s')
})

await t.test("the page's auditing", LONG, async (t) => {
  spoilLab()
  for (const name of ['audit-policy.yaml', 'audit.yml']) saveExample(name)
  t.match(await runExample('audit.yml'), SUCCESS)
  await kubectl('create', 'secret', 'generic', 'audited', '--from-literal=key=hidden')
  const log = await on('cp1', 'grep audited /var/log/kubernetes/audit.log')
  t.match(log, /"level":"Metadata".*"verb":"create"/)
  t.notMatch(log, btoa('hidden'))
  t.match(await runExample('audit.yml'), UNCHANGED)
  t.match(await reconfigure({ apiserver_args: { 'audit-policy-file': null, 'audit-log-path': null } }), SUCCESS)
  t.notMatch(
    (await on('cp1', `cat ${MANIFESTS}/kube-apiserver.yaml`)) + (await kubeadmConfig()),
    'nodemend-',
    'the mounts go with the flags',
  )
})

await t.test("the page's encryption at rest", LONG, async (t) => {
  spoilLab()
  const key = randomBytes(32).toString('base64')
  const stored = () => etcdctl('cp1', 'get /registry/secrets/default/plain --print-value-only | head -c 30')
  await kubectl('create', 'secret', 'generic', 'plain', '--from-literal=key=value')
  saveExample('encryption.yml')
  saveExample('encryption-config.yaml', (text) => text.replace('KEY', key))
  t.match(await runExample('encryption.yml'), SUCCESS)
  saveExample('encryption-config.yaml', (text) =>
    text.replace('KEY', key).replace(/^( +- identity.*\n)([^]*)/m, '$2$1'),
  )
  const second = await runExample('encryption.yml')
  t.match(second, { ...SUCCESS, changes: [/write .*encryption/, /restart kube-apiserver/] })
  t.notMatch(await stored(), 'k8s:enc:')
  await on('cp1', `export KUBECONFIG=/etc/kubernetes/admin.conf; ${/^kubectl get secrets.*/m.exec(PAGE)[0]}`)
  t.match(await stored(), /^k8s:enc:secretbox:v1:key1:/)

  const without = await reconfigure({ apiserver_args: { 'encryption-provider-config': null }, ready_timeout: 60 })
  t.match(without, { status: 1, failure: /cp1 has been put back[^]*identity transformer tried to read encrypted data/ })
  t.equal((await getJson('secret/plain')).data.key, btoa('value'))
})
