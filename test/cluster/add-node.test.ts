// add-node: bare hosts become a worker and two further control planes, and then one takes the place of a dead one.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { bare, ensureLab, kubectl, on, packaged, scratch, spoilLab, until, writeInventory } from '../lab/lab.ts'
import { becomesClean } from './doctoring.ts'
import { getJson } from './moving.ts'
import { assertWhole, votersOn } from './recovering.ts'
import { SUCCESS } from './setting-addresses.ts'
import { faultyRuntime, strikeUntilDone } from './striking.ts'
import { addFlag, commandFor, kubeadmConfig, MANIFESTS, run, runningWith, UNCHANGED } from './upgrading.ts'

const OLD = Object.keys(await ensureLab('single', { fresh: true }))
spoilLab()
await packaged()
const NEW = ['h1', 'h2', 'h3']
for (const host of NEW) await bare(host)
const hosts = await writeInventory([...OLD, ...NEW])
const add = (limit: string, variables = {}, ...flags: string[]) =>
  run('add-node', variables, '-i', hosts, '--limit', limit, ...flags)
const PLANE = { role: 'control-plane', control_plane_endpoint: 'api.lab:6443' }
const nodes = async () =>
  (await kubectl('get', 'nodes', '--no-headers')).split('\n').map((row) => row.split(/ +/).slice(0, 3).join(' '))
const members = async () => (await votersOn('cp1')).map((each) => each.replace(/ \w+$/, ''))
/** To share the keys, kubeadm makes a token of its own, which is good for nothing. */
const secrets = async () =>
  (await getJson('-n', 'kube-system', 'secrets')).items
    .filter(({ data }) => data['usage-bootstrap-authentication'] || data['ca.key'])
    .map(({ metadata }) => metadata.name)
    .join()
await kubectl('-n', 'kube-system', 'delete', 'secret', 'kubeadm-certs')
const secretsBefore = await secrets()

await t.test('what cannot join is refused, and a check installs nothing', async (t) => {
  const refused = async (limit, variables, reason: RegExp) =>
    t.match(await add(limit, variables), { status: 1, failure: reason, changes: { length: 0 } }, reason.source)
  await refused('h1', { role: 'control-plane' }, /has no controlPlaneEndpoint/)
  await refused('h1', { node_name: 'w1' }, /living Node named w1/)
  await refused('h1,h2', { node_name: 'twin' }, /named twin too/)
  await refused('h1', { node_ip: '10.213.0.99' }, /does not have the address/)
  await refused('h1', { ...PLANE, control_plane_endpoint: 'nowhere.lab' }, /does not reach the API at nowhere.lab:6443/)
  await refused('w1', PLANE, /has joined as a worker/)
  t.match(await add('h1', {}, '--check'), SUCCESS)
  t.equal(await on('h1', 'command -v kubelet containerd; true'), '')
})

await t.test('a bare host becomes a worker', async (t) => {
  await on(
    'w1',
    'mkdir -p /etc/containerd/certs.d/mirror.lab; echo "# as on w1" > /etc/containerd/certs.d/mirror.lab/hosts.toml',
  )
  const added = await add('h1')
  t.comment(`${added.seconds} s`)
  t.match(added, SUCCESS)
  t.ok((await nodes()).includes('h1 Ready <none>'))
  t.equal(
    (await getJson('node/h1')).status.nodeInfo.kubeletVersion,
    (await getJson('node/w1')).status.nodeInfo.kubeletVersion,
  )
  t.equal(
    await on('h1', 'cat /etc/containerd/certs.d/*/hosts.toml; apt-mark showhold | xargs'),
    '# as on w1\nkubeadm kubectl kubelet',
  )
  t.equal(await secrets(), secretsBefore, 'the token is gone')
  t.match(await add('h1'), UNCHANGED)
})

await t.test('a join that fails leaves no etcd member behind', async (t) => {
  const policy = 'apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{ level: None }]\n'
  writeFileSync(join(scratch, 'policy.yaml'), policy)
  const audit = {
    control_plane_files: [{ src: join(scratch, 'policy.yaml'), dest: '/etc/kubernetes/audit/policy.yaml' }],
    apiserver_args: { 'audit-policy-file': '/etc/kubernetes/audit/policy.yaml', 'audit-log-path': '-' },
  }
  t.match(await run('reconfigure', audit), SUCCESS)
  await addFlag('cp1', 'kube-scheduler', '--kube-api-burst=150')
  await addFlag('cp1', 'etcd', '--election-timeout=1500')
  await until(async () => (await runningWith('cp1', 'etcd')).includes('--election-timeout'))
  await becomesClean(t, '-i', await writeInventory([...OLD, 'h1']))

  // It fails once the new member has its vote.
  const failing =
    '#!/bin/sh\n/usr/bin/kubeadm "$@" || exit\ncase "$*" in *--skip-phases=preflight*) echo it broke >&2; exit 1;; esac\n'
  t.match(await add('h2', PLANE, '--check'), { status: 1, failure: /^h1 does not reach the API at api.lab/ })
  await on('h1', 'echo 10.213.0.11 api.lab >> /etc/hosts')
  t.match(await add('h2', PLANE, '--check'), SUCCESS)
  const installed = startsFailing('h2', failing)
  const failed = await add('h2', PLANE)
  await installed
  t.match(failed, { status: 1, failure: /h2 could not join, and the cluster has nothing left of it[^]*it broke/ })
  t.same(await members(), ['cp1'])
  t.notMatch((await nodes()).join(), 'h2')
  t.equal(await on('h2', `rm /usr/local/bin/kubeadm; find ${MANIFESTS} /var/lib/etcd /etc/kubernetes/pki -type f`), '')
  t.equal(await secrets(), secretsBefore)
})

await t.test('one control plane grows to three', async (t) => {
  const added = await add('h2,h3', PLANE)
  t.comment(`${added.seconds} s`)
  t.match(added, SUCCESS)
  t.same(
    (await nodes()).filter((row) => row.endsWith('control-plane')),
    ['cp1', 'h2', 'h3'].map((name) => `${name} Ready control-plane`),
  )
  await assertWhole(t, ['cp1', 'h2', 'h3'])
  t.match(await kubeadmConfig(), 'controlPlaneEndpoint: api.lab:6443')
  for (const host of ['w1', 'h1'])
    t.match(await on(host, 'grep server: /etc/kubernetes/kubelet.conf'), 'https://api.lab:6443')
  t.match(await on('h3', 'cat /etc/kubernetes/audit/policy.yaml'), 'kind: Policy', 'it has the file that a flag names')
  t.match(await runningWith('h3', 'kube-scheduler'), '--kube-api-burst=150', "and its peer's own flags")
  t.match(await runningWith('h3', 'etcd'), '--election-timeout=1500')
  t.equal(await secrets(), secretsBefore)
  t.match(await add('h2,h3', PLANE), UNCHANGED)
  await becomesClean(t, '-i', hosts)
})

await t.test('a dead control plane is replaced, although the run is killed', async (t) => {
  await bare('h3')
  t.match(await until(() => add('h3', PLANE).then((ended) => !/living Node/.test(ended.failure) && ended)), {
    status: 1,
    failure: /member h3 has this host's name or address.*remove_members/,
  })
  t.match(await run('replace-etcd-member', { remove_members: 'h3' }, '-i', hosts), SUCCESS)
  const command = commandFor(
    'add-node',
    PLANE,
    '-i',
    hosts,
    '--limit',
    'h3',
    ...(await faultyRuntime([...OLD, ...NEW])),
  )
  await strikeUntilDone(t, command, { hosts: ['h3'], strikes: 6, stride: 7, fatal: true })
  await assertWhole(t, ['cp1', 'h2', 'h3'])
  t.ok((await nodes()).includes('h3 Ready control-plane'))
  t.equal(await secrets(), secretsBefore)
})

/** Only once the packages are there, since they would not replace a kubeadm in that folder. */
async function startsFailing(host: string, script: string) {
  await on(host, 'cat > /root/failing; chmod +x /root/failing', { input: script })
  await on(
    host,
    'timeout 600 sh -c "until test -x /usr/bin/kubeadm; do sleep 0.1; done"; mv /root/failing /usr/local/bin/kubeadm',
  )
}
