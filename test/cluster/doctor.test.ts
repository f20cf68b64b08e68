import t from 'tap'
import { ensureLab, inventory, kubectl, nodemend, on, spoilLab, until } from '../lab/lab.ts'
import { apply, deployment, get, rolledOut } from './disruption.ts'
import { becomesClean, doctor, NEW_TOKEN_KEY, PKI, runFix, setPeerUrl, showDoctor } from './doctoring.ts'
import { findsWhatAKilledRunLeft } from './leaving-behind.ts'

const PROXY = 'http://u:canary@10.213.0.1:1023'
const MANIFESTS = '/etc/kubernetes/manifests'
const CONTAINERD_NET = JSON.stringify({
  cniVersion: '0.4.0',
  name: 'containerd-net',
  plugins: [
    {
      type: 'bridge',
      bridge: 'cni0',
      isGateway: true,
      ipam: { type: 'host-local', ranges: [[{ subnet: '10.88.0.0/16' }]] },
    },
  ],
})

await ensureLab('single', { initEnv: `http_proxy=${PROXY} https_proxy=${PROXY} no_proxy=10.213.0.11` })
spoilLab()

/** One TLS server on w2, behind the Services `hook` and `misnamed`. Its certificate is for the first. */
async function startWebhookServer() {
  const certificate = await on(
    'w2',
    `cd /root; openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=hook -addext subjectAltName=DNS:hook.default.svc -keyout hook.key -out hook.crt
     systemd-run -q openssl s_server -www -accept 8443 -cert /root/hook.crt -key /root/hook.key; cat hook.crt`,
  )
  const service = (name, subsets) => [
    { apiVersion: 'v1', kind: 'Service', metadata: { name }, spec: { ports: [{ port: 443, targetPort: 8443 }] } },
    { apiVersion: 'v1', kind: 'Endpoints', metadata: { name }, subsets },
  ]
  const server = [{ addresses: [{ ip: '10.213.0.22' }], ports: [{ port: 8443 }] }]
  const items = [...service('hook', server), ...service('misnamed', server), ...service('empty', [])]
  await apply(JSON.stringify({ apiVersion: 'v1', kind: 'List', items }))
  return certificate
}

function addWebhook(name, service, ca) {
  const webhook = {
    name: `${name}.lab.example`,
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { service: { namespace: 'default', name: service }, caBundle: btoa(ca) },
    rules: [
      { apiGroups: ['networking.k8s.io'], apiVersions: ['v1'], operations: ['CREATE'], resources: ['ingresses'] },
    ],
  }
  const kind = { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingWebhookConfiguration' }
  return apply(JSON.stringify({ ...kind, metadata: { name }, webhooks: [webhook] }))
}

const removeWebhooks = (...names) => kubectl('delete', 'validatingwebhookconfiguration', ...names)
const createIngress = () => kubectl('create', 'ingress', 'web', '--rule=/=web:80', '--dry-run=server')
const addressOfWeb = async () => (await get('pods', '-l', 'app=web')).items.map(({ status }) => status.podIP).join()
const hookCertificate = await startWebhookServer()

t.test('a dead proxy and a stray manifest, with --explain and --fix', async (t) => {
  await addWebhook('sound', 'hook', hookCertificate)
  await on(
    'cp1',
    `sed 's/--leader-elect=true/--v=1/' ${MANIFESTS}/kube-scheduler.yaml > ${MANIFESTS}/kube-scheduler.yaml.bak`,
  )
  const error = await kubectl('-n', 'kube-system', 'logs', '-l', 'k8s-app=kube-proxy').catch(({ message }) => message)
  const explained = await doctor('--explain', error)
  t.same([explained.status, explained.causes], [2, ['proxy-env cp1']], "kubectl's error leads to the proxy alone")

  const seen = await showDoctor(t)
  t.same(seen.causes, ['proxy-env cp1', 'stray-manifest cp1'])
  t.match(seen.find('proxy-env').evidence.join('\n'), /for kubelets: 10.213.0.21:10250, 10.213.0.22:10250$/m)
  t.equal(seen.find('webhook').causedBy, seen.find('proxy-env').key, 'the webhook fails for the proxy')
  t.notMatch(seen.stdout, 'canary')

  t.equal((await doctor('--fix')).status, 4, '--fix needs consent')
  const fixed = await nodemend(['doctor', '-i', inventory, '--fix', '--yes'])
  if (!t.equal(fixed.status, 0)) t.comment(fixed.stdout + fixed.stderr)
  t.match(fixed.stdout, /1\. nodemend run quarantine-stray-manifests.*\n.*2\. nodemend run purge-proxy-env/)
  await becomesClean(t)
})

t.test('many faults at once, each repaired by its printed command', async (t) => {
  await addWebhook('no-pods', 'empty', hookCertificate)
  await addWebhook('other-names', 'misnamed', hookCertificate)
  await addWebhook('other-ca', 'hook', await on('cp1', `cat ${PKI}/ca.crt`))
  await on(
    'cp1',
    `set -e; cd ${PKI}; kubeadm certs renew controller-manager.conf
     echo extendedKeyUsage=clientAuth > /root/usage.cnf
     openssl req -new -key etcd/healthcheck-client.key -subj /CN=kube-etcd-healthcheck-client |
       openssl x509 -req -CA etcd/ca.crt -CAkey etcd/ca.key -days 10 -extfile /root/usage.cnf -out etcd/healthcheck-client.crt
     cp front-proxy-ca.key /root; openssl genrsa -out front-proxy-ca.key 2048
     export KUBECONFIG=/etc/kubernetes/admin.conf
     kubectl -n kube-system get cm kube-proxy -o yaml | sed s/10.213.0.11/10.213.0.99/ | kubectl replace -f -`,
  )
  await setPeerUrl('cp1', 'https://10.213.0.98:2380')
  await on('w1', 'cat > /etc/cni/net.d/10-containerd-net.conflist; ip link delete cni0; systemctl restart containerd', {
    input: CONTAINERD_NET,
  })
  await kubectl(
    '-n',
    'kube-system',
    'delete',
    'pods',
    '-l',
    'k8s-app=kube-dns',
    '--field-selector=spec.nodeName=w1',
    '--wait=false',
  )
  await apply(deployment('web'))
  await on(
    'w2',
    `echo 10.213.0.11 api.example >> /etc/hosts; sed -i s/10.213.0.11/api.example/ /etc/kubernetes/kubelet.conf
     sysctl -qw net.ipv4.ip_forward=0 net.bridge.bridge-nf-call-iptables=0`,
  )
  await rolledOut('web')
  t.match(await addressOfWeb(), /^10\.88\./, 'the pod really has an address of the wrong network')

  const seen = await showDoctor(t)
  t.same(seen.causes, [
    'cert-expiry cp1',
    'cert-san cp1',
    'cni-conflict w1',
    'etcd-members cp1',
    'node-prereqs w2',
    'pending-restart cp1',
    'pending-restart w2',
    'pki-mismatch cp1',
    'stale-address cp1',
    'webhook cp1',
  ])
  t.same(
    seen.findings.filter(({ check }) => check === 'webhook').map(({ message }) => message),
    [
      'The webhook no-pods cannot be called: its Service has no ready pod',
      'The webhook other-ca cannot be called: its CA bundle did not issue its certificate',
      'The webhook other-names cannot be called: its certificate is for other names',
    ],
  )

  await on('cp1', `cp /root/front-proxy-ca.key ${PKI}`)
  await removeWebhooks('sound', 'other-names', 'other-ca')
  await t.rejects(createIngress(), /failed calling webhook/)
  t.match(await runFix(t, seen.find('webhook', /no-pods/)), /pass unchecked: CREATE of ingresses/)
  await t.resolves(createIngress())
  t.equal((await doctor('--only', 'webhook')).find('webhook').severity, 'note')
  t.equal((await nodemend(['rollback', 'last', '--yes'])).status, 0)
  await t.rejects(createIngress(), /failed calling webhook/, 'a rollback restores the policy')
  await removeWebhooks('no-pods')

  // The last also sets the peer URL right; doctor-ha.test.ts runs that finding's own command.
  for (const finding of [
    seen.find('node-prereqs', /forwarding/),
    seen.find('node-prereqs', /Bridged/),
    seen.find('cert-san'),
    seen.find('pending-restart', /^kubelet/),
    seen.find('pending-restart', /control plane/),
    seen.find('cert-expiry'),
    seen.find('cni-conflict'),
    seen.find('stale-address'),
  ])
    await runFix(t, finding)
  t.match(await addressOfWeb(), /^10\.244\.[\d.]+$/)
  await becomesClean(t)
})

t.test('a new service-account key', async (t) => {
  await on('cp1', NEW_TOKEN_KEY)
  const seen = await showDoctor(t)
  t.same(seen.causes, ['pending-restart cp1', 'stale-token cp1', 'stale-token w1', 'stale-token w2'])
  await runFix(t, seen.find('stale-token'))
  await becomesClean(t)
})

t.test('etcd hangs, and a kubelet is down', async (t) => {
  const signal = (name) => on('cp1', `kill -${name} $(pidof etcd)`)
  await on('w1', 'systemctl stop kubelet')
  await signal('STOP')
  const seen = await showDoctor(t).finally(() => signal('CONT'))
  t.same([seen.status, seen.causes], [2, ['etcd-members cp1', 'node-prereqs w1']])
  t.equal(seen.find('control-plane-health', /kube-apiserver is failing/).causedBy, seen.find('etcd-members').key)
  t.ok(seen.summary.unverified.some(({ what }) => what === 'webhook: the Kubernetes API is down'))
  await runFix(t, seen.find('node-prereqs'))
  await until(async () => (await doctor('--only', 'etcd-members,node-prereqs')).status === 0)
})

t.test('a run is killed', findsWhatAKilledRunLeft)
