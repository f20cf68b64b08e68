// The part of test/release/ that needs a cluster: a release's playbooks as a user has copied them, and its runs undone.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import * as lab from '../lab/lab.ts'
import { buildRelease } from '../release/build.ts'
import { builtIn, changesOf, errorsOf, fieldsOfEvents, lacking } from '../release/releases.ts'
import { releases, RESET_IN_THE_LAB } from '../release/releases.ts'

const { inventory, kubectl, nodemend, on, scratch } = lab
const PROXY = 'http_proxy=http://10.213.0.1:1023 https_proxy=http://10.213.0.1:1023 no_proxy=10.213.0.11'
const MANIFESTS = '/etc/kubernetes/manifests'
const ETCDCTL =
  'cd /etc/kubernetes/pki/etcd; ETCDCTL_API=3 etcdctl --cacert ca.crt --cert healthcheck-client.crt --key healthcheck-client.key'
const WEBHOOK = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: { name: gone }
webhooks:
  - name: gone.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: { service: { namespace: default, name: gone } }
    rules: [{ apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [widgets] }]
`
const OF_MANY_KINDS = `
- hosts: cp1
  gather_facts: false
  tasks:
    - etcd_copy: { name: kept }
    - kubeadm_config_sans: { sans: undone.example }
    - systemd: { name: rsync, masked: true }
    - etcd_peer_url: { spare_port: true }
`

const inSystem = (...args: string[]) => kubectl('-n', 'kube-system', 'get', ...args)

for (const release of releases()) {
  const home = join(scratch, release.name)
  const asRelease = { prefix: [...lab.inLab, ...builtIn(buildRelease(release.name, join(home, 'build')))] }
  const copies = release.copyPlaybooks(home)
  const catalogue = release.read('playbooks')
  const runCopy = (name: string, ...args: string[]) =>
    succeed(['run', join(copies, catalogue[name].file), ...(args.includes('-i') ? [] : ['-i', inventory]), ...args])

  await lab.ensureLab('single', { initEnv: PROXY })
  lab.spoilLab()

  await t.test(`${release.name}: its purge-proxy-env is rolled back, and the copy purges again`, async (t) => {
    const proxies = async () => [
      await on('cp1', `cat ${MANIFESTS}/*`),
      await inSystem('ds/kube-proxy', '-o', 'jsonpath={.spec.template.spec.containers[0].env}'),
    ]
    const before = await proxies()
    await succeed(['run', 'purge-proxy-env', '-i', inventory], asRelease)
    t.notMatch(String(await proxies()), /https_proxy/)
    await succeed(['rollback', 'last'])
    t.same(await proxies(), before)
    await runCopy('purge-proxy-env')
    t.notMatch(String(await proxies()), /https_proxy/)
  })

  await t.test(`${release.name}: its changes to the API, etcd and systemd are rolled back`, async (t) => {
    const state = async () => [
      await inSystem('cm/kubeadm-config', '-o', 'jsonpath={.data}'),
      await on('cp1', 'ls /etc/systemd/system'),
      await on('cp1', `${ETCDCTL} member list`),
    ]
    const before = await state()
    writeFileSync(join(home, 'kinds.yml'), OF_MANY_KINDS)
    await succeed(['run', join(home, 'kinds.yml'), '-i', inventory], asRelease)
    for (const [index, part] of (await state()).entries()) t.not(part, before[index])
    await succeed(['rollback', 'last'])
    t.same(await state(), before)
    const again = await succeed(['exec', 'cp1', '-i', inventory, '-m', 'etcd_copy', '-a', 'name=kept'])
    t.same(changesOf(again), [], 'its copy of etcd is found')
  })

  await t.test(`${release.name}: the events of a running host keep their fields`, async (t) => {
    const { files, liveFields } = release.read('stored/cluster')
    writeFileSync(join(home, 'commands.yml'), files['commands.yml'].content)
    const { events } = await succeed(['run', join(home, 'commands.yml'), '-i', inventory, '-v'])
    t.same(lacking(liveFields, fieldsOfEvents(events)), [])
  })

  await t.test(`${release.name}: the copies of the other repairs`, async (t) => {
    await runCopy('add-cert-sans', '-e', 'sans=api.example')
    t.match(await on('cp1', 'openssl x509 -noout -text -in /etc/kubernetes/pki/apiserver.crt'), 'DNS:api.example')

    const scheduler = () => on('cp1', 'pidof kube-scheduler')
    const oldScheduler = await scheduler()
    await runCopy('restart-control-plane', '-e', 'components=scheduler')
    t.not(await scheduler(), oldScheduler, 'restart-control-plane')

    await on('cp1', 'kubectl --kubeconfig /etc/kubernetes/admin.conf apply -f -', { input: WEBHOOK })
    await runCopy('bypass-webhook', '-e', 'webhook=gone')
    t.equal(await inSystem('validatingwebhookconfiguration/gone', '-o', 'jsonpath={..failurePolicy}'), 'Ignore')

    for (const name of ['renew-certs', 'refresh-sa-tokens', 'fix-cni-conflict', 'quarantine-stray-manifests'])
      t.same(changesOf(await runCopy(name)), [], `${name} finds nothing to repair`)

    const kernel = await lab.installKernel('w1')
    await runCopy('reboot-for-kernel')
    t.equal(await on('w1', 'cat /proc/sys/kernel/osrelease'), kernel, 'reboot-for-kernel')

    const uid = () => kubectl('get', 'node/w2', '-o', 'jsonpath={.metadata.uid}')
    const oldUid = await uid()
    await runCopy('reset-and-rejoin', '--limit', 'w2', '-e', RESET_IN_THE_LAB)
    t.not(await uid(), oldUid, 'reset-and-rejoin')

    await lab.move('w2', '10.213.0.122')
    await runCopy('change-node-ip', '-i', await lab.writeInventory(['cp1', 'w1', 'w2']))
    t.match(await kubectl('get', 'node/w2', '-o', 'wide'), / Ready .* 10\.213\.0\.122 /, 'change-node-ip')
  })
}

async function succeed(args: string[], options = {}) {
  const ended = await nodemend([...args, '--json', '--yes'], options)
  if (ended.status === 0) return ended
  throw new Error(`${args.join(' ')}: ${JSON.stringify(errorsOf(ended), null, 1)}${ended.stderr}`)
}
