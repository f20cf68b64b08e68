import { readFileSync } from 'node:fs'
import t from 'tap'
import { ensureLab, knownHosts, kubectl, nodemend, on, spoilLab, tryOn, until } from '../lab/lab.ts'
import * as moving from './moving.ts'

const { apply, assertAtHome, getJson, movedInventory, moveHosts, podSpec, repair } = moving
const [OLD, NEW] = ['10.213.0.11', '10.213.0.111']
const FLANNEL_OVERRIDE = 'flannel.alpha.coreos.com/public-ip-overwrite'
const CALICO_ADDRESS = 'projectcalico.org/IPv4Address'
const fileHashes = () => on('cp1', 'find /etc/kubernetes /etc/hosts -type f -exec sha256sum {} + | sort')

await ensureLab('single')
spoilLab()
const uids = await moving.plantWitnesses()
await plantCniObjects()

await t.test('all three nodes move, the control plane reboots, and known_hosts is untouched', async (t) => {
  const known = readFileSync(knownHosts, 'utf8')
  const calicoPod = () => kubectl('-n', 'kube-system', 'get', 'pods', '-l', 'app=calico-node', '-o', 'name')
  const oldCalicoPod = await calicoPod()
  await on('cp1', 'mkdir -p /root/.kube && cp /etc/kubernetes/admin.conf /root/.kube/config')
  await on('w1', 'echo KUBELET_EXTRA_ARGS=--node-ip=10.213.0.21 > /etc/default/kubelet')
  await on('w1', `mkdir -p /etc/cni && echo "hub = ${OLD}" > /etc/cni/site.ini`)
  // The control plane's new address begins with its old one, and w2 takes the old address of w1.
  await moveHosts({ cp1: NEW, w1: '10.213.0.121', w2: '10.213.0.21' })
  await moving.reboot('cp1')

  const before = await fileHashes()
  const check = await nodemend(['run', 'change-node-ip', '-i', movedInventory, '--check', '--diff'])
  t.equal(check.status, 0, '--check succeeds on the dead cluster', { stdout: check.stdout })
  t.match(check.stdout, `+    - --advertise-address=${NEW}`, 'it shows the edits')
  t.match(check.stdout, `write /etc/kubernetes/pki/apiserver.crt: add ${NEW}; drop ${OLD}`, 'and the certificates')
  t.match(check.stdout, /Edit kubeadm-config[^]{0,200}no API server answered/, 'and names what it cannot preview')
  t.equal(await fileHashes(), before, 'it changes nothing')

  const { events } = await repair(t, 'change-node-ip')
  await assertAtHome(t, uids, ['cp1'], ['w1', 'w2'])
  t.equal(readFileSync(knownHosts, 'utf8'), known, 'known_hosts is as it was')
  t.match(await on('cp1', 'kubectl get --raw /readyz'), 'ok', "root's own kubeconfig works")
  t.equal(await on('w1', 'cat /etc/default/kubelet'), 'KUBELET_EXTRA_ARGS=--node-ip=10.213.0.121')
  t.match(await on('cp1', 'ls /var/lib/nodemend/etcd'), /^before-move-/, "etcd's data was copied")

  const { annotations } = (await getJson('node', 'w1')).metadata
  t.match(annotations, { [FLANNEL_OVERRIDE]: '10.213.0.121', [CALICO_ADDRESS]: '10.213.0.121/24' })
  t.same((await getJson('ciliumnode', 'w1')).spec.addresses, [{ type: 'InternalIP', ip: '10.213.0.121' }])
  t.equal((await getJson('-n', 'kube-system', 'cm', 'kubernetes-services-endpoint')).data.KUBERNETES_SERVICE_HOST, NEW)
  t.equal((await getJson('-n', 'kube-system', 'ds', 'cilium')).spec.template.spec.containers[0].env[0].value, NEW)
  t.not(await calicoPod(), oldCalicoPod, "the CNI's pod is a new one")

  const { commands } = events.find(({ module }) => module === 'own_machine_steps').result
  t.match(commands[0], `--server=https://${NEW}:6443`, "it ends with the commands for the operator's machine")
  t.ok(commands.includes(`ssh-keygen -f ${knownHosts} -R ${OLD}`))
  t.match(commands.join('\n'), `'${NEW} ssh-ed25519 `)

  const leftovers = events.flatMap(({ result }) => result?.leftovers ?? []).map(({ place }) => place)
  t.same(leftovers.sort(), ['/etc/cni/site.ini', 'ConfigMap default/pinned'], 'what is left is listed')
  t.ok(events.some(({ message }) => message?.includes("Pod default/monitor uses the host's network")))

  await kubectl('-n', 'kube-system', 'delete', 'ds', 'cilium', 'calico-node')
  await moving.assertFreshWorkerJoins(t, 'w3', '10.213.0.123')
  await moving.assertSurvivesRenewalAndReboot(t, ['cp1'])
})

await t.test('one worker moves, and its kubelet has its serving certificate from the cluster', async (t) => {
  await on('w2', 'echo "serverTLSBootstrap: true" >> /var/lib/kubelet/config.yaml && systemctl restart kubelet')
  const request = await until(() =>
    kubectl('get', 'csr', '--field-selector=spec.signerName=kubernetes.io/kubelet-serving', '-o', 'name'),
  )
  await kubectl('certificate', 'approve', ...request.split('\n'))
  await until(() => on('w2', 'ls /var/lib/kubelet/pki/kubelet-server-current.pem'))
  const manifests = () => on('cp1', 'cat /etc/kubernetes/manifests/*')
  const before = await manifests()
  await moveHosts({ w2: '10.213.0.122' })

  await repair(t, 'change-node-ip')
  await assertAtHome(t, uids, ['cp1'], ['w1', 'w2'])
  t.equal(await manifests(), before, 'the control plane is left alone')
  t.match(await on('cp1', 'cat /etc/hosts'), /^10\.213\.0\.122 w2$/m)
  t.match(
    await on('w2', 'openssl x509 -noout -ext subjectAltName -in /var/lib/kubelet/pki/kubelet-server-current.pem'),
    '10.213.0.122',
  )
})

await t.test('an address that the host does not hold is refused before any write', async (t) => {
  const before = await fileHashes()
  const { status, stdout } = await nodemend([
    'run',
    'change-node-ip',
    '-i',
    movedInventory,
    '--yes',
    '-e',
    'node_ip=10.213.0.99',
  ])
  t.equal(status, 1)
  t.match(stdout, `The node is to have 10.213.0.99, but the host holds ${NEW}`)
  t.equal(await fileHashes(), before)
})

await t.test('add-cert-sans', async (t) => {
  await repair(t, 'add-cert-sans', '-e', 'sans=api.example,203.0.113.7')
  const curl = `curl -sS --cacert /etc/kubernetes/pki/ca.crt --resolve api.example:6443:${NEW} https://api.example:6443/readyz`
  t.equal(await on('w1', curl), 'ok', 'a client trusts the new name')
  t.match(
    await kubectl('-n', 'kube-system', 'get', 'cm', 'kubeadm-config', '-o', 'yaml'),
    /certSANs[^]*api\.example[^]*203\.0\.113\.7/,
  )
})

await t.test('every certificate has expired', async (t) => {
  const script = readFileSync(new URL('fixtures/expire-certificates.sh', import.meta.url), 'utf8')
  const caKey = await on('cp1', 'cat /etc/kubernetes/pki/ca.key')
  const roots = () => on('cp1', 'cd /etc/kubernetes/pki && sha256sum ca.* sa.* etcd/ca.* front-proxy-ca.*')
  const before = await roots()
  for (const host of ['cp1', 'w1', 'w2']) await on(host, 'bash', { input: `CA_KEY='${caKey}'\n${script}` })
  await Promise.all(['cp1', 'w1'].map(moving.reboot))
  t.not((await tryOn('cp1', 'kubectl --request-timeout=3s get nodes')).status, 0, 'the cluster is dead')

  const { stdout } = await repair(t, 'renew-certs')
  t.notMatch(stdout, 'PRIVATE KEY')
  t.equal(await roots(), before, 'the CAs and the service-account key are the same')
  t.notMatch(await on('cp1', 'kubeadm certs check-expiration'), /invalid|MISSING/)
  for (const host of ['cp1', 'w1', 'w2']) {
    const verify =
      'openssl verify -x509_strict -CAfile /etc/kubernetes/pki/ca.crt /var/lib/kubelet/pki/kubelet-client-current.pem'
    t.match(await on(host, verify), /OK$/, `the kubelet of ${host} has a valid certificate`)
  }
  await until(() => kubectl('wait', '--for=condition=Ready', 'nodes', '--all', '--timeout=5s'))
  await assertAtHome(t, uids, ['cp1'], ['w1', 'w2'])
  t.match(await on('cp1', 'kubectl get --raw /readyz'), 'ok', "root's own kubeconfig works")
})

/** Real API objects with the names and fields of the CNIs. Their pods only sleep. */
async function plantCniObjects() {
  const inSystem = (kind, name, rest) => ({
    apiVersion: kind === 'ConfigMap' ? 'v1' : 'apps/v1',
    kind,
    metadata: { name, namespace: 'kube-system' },
    ...rest,
  })
  const daemonSet = (app, container) =>
    inSystem('DaemonSet', app, {
      spec: {
        selector: { matchLabels: { app } },
        template: {
          metadata: { labels: { app } },
          spec: { ...podSpec(container), hostNetwork: true, nodeSelector: { 'kubernetes.io/hostname': 'w1' } },
        },
      },
    })
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } }
  await apply(
    daemonSet('calico-node'),
    daemonSet('cilium', { env: [{ name: 'KUBERNETES_SERVICE_HOST', value: OLD }] }),
    inSystem('ConfigMap', 'kubernetes-services-endpoint', { data: { KUBERNETES_SERVICE_HOST: OLD } }),
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'pinned' }, data: { url: `http://${OLD}:8080` } },
    {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'monitor' },
      spec: { ...podSpec(), hostNetwork: true, nodeName: 'w1' },
    },
    {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'ciliumnodes.cilium.io' },
      spec: {
        group: 'cilium.io',
        scope: 'Cluster',
        names: { kind: 'CiliumNode', plural: 'ciliumnodes' },
        versions: [{ name: 'v2', served: true, storage: true, schema }],
      },
    },
  )
  const addresses = [{ type: 'InternalIP', ip: '10.213.0.21' }]
  await until(() =>
    apply({ apiVersion: 'cilium.io/v2', kind: 'CiliumNode', metadata: { name: 'w1' }, spec: { addresses } }),
  )
  await kubectl('annotate', 'node', 'w1', `${FLANNEL_OVERRIDE}=10.213.0.21`, `${CALICO_ADDRESS}=10.213.0.21/24`)
  await kubectl('-n', 'kube-system', 'rollout', 'status', 'ds/calico-node', '--timeout=120s')
}
