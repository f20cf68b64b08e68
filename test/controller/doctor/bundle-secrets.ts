// A secret of each kind is planted on a host, and none may come out of it.
import t from 'tap'
import { loadChecks } from '#controller/doctor/registry.ts'
import { scrub, scrubData } from '#lib/scrub.ts'
import { startAgent } from '../../support/agent.ts'
import { sampleCluster } from '../../support/sample-cluster.ts'
import { BALANCER_UNITS, haproxyConfig, KEEPALIVED_CONFIG, MANIFESTS, staticPod } from '../../support/sample-layouts.ts'
import { scratch } from '../../support/tree.ts'

const ALL_FACTS = [...new Set((await loadChecks()).flatMap(({ needs, uses = [] }) => [...needs, ...uses]))]
const node = sampleCluster({ workers: {}, env: { https_proxy: 'http://me:canary@proxy.example:3128' } }).cp1
const KEY = node['/etc/kubernetes/pki/ca.key']
const KEY_LINES = KEY.split('\n').slice(1, -2)
const base64 = (text) => Buffer.from(text).toString('base64url')
const JWT = `${base64('{"alg":"RS256"}')}.${base64('{"sub":"system:serviceaccount:a:b"}')}.canarycanary`
const API_SERVER = `${MANIFESTS}/kube-apiserver.yaml`
const POD_LOG = '/var/log/pods/kube-system_kube-apiserver-cp1_1234/kube-apiserver/0.log'
const FLAGS = ['token-auth-file=/etc/kubernetes/people', 'oidc-client-secret=canary', 'audit-log-maxage=30']

const LOG_LINES = [
  `Authorization: Bearer ${JWT}`,
  `the token ${JWT.slice(0, 40)}canary was cut short`,
  'curl -H "Authorization: Basic canary" -u me:canary https://registry.example',
  'kubeadm join 192.0.2.1:6443 --token abcdef.canary0123456789 --certificate-key 00canary',
  '[upload-certs] Using certificate key: canary',
  'FLAG: --token="canary"',
  'dial https://me:canary@proxy.example:3128: refused',
  'GET https://bucket.example/blob?X-Amz-Signature=canary and ?sig=canary',
  String.raw`msg="starting cri plugin" config="{\"auth\":{\"password\":\"two canary\",\"identitytoken\":\"canary\"}}"`,
  'Start cri plugin with config {Registry:{Headers:map[X-Login:[canary]]}}',
  'container &Container{Name:db,Image:db,Command:[db -pcanary],Env:[]EnvVar{EnvVar{Name:A,Value:canary,ValueFrom:nil,},},} start failed in pod db',
  '"ExecSync cmd from runtime service failed" cmd=["redis-cli","-a","canary"]',
  'Loaded config {"EtcdPassword": "canary", "LogSeverity": "info"} password: canary words',
  'nothing marks Token-canary-1, Env-canary-2 or Cloud-canary-3',
  `client-key: ${btoa(KEY)}`,
  ...KEY.split('\n').slice(2),
  ...KEY.split('\n'),
  'the last line',
]

const PLANTED = {
  [API_SERVER]: node[API_SERVER].replace('- kube-apiserver\n', `$&${FLAGS.map((flag) => `    - --${flag}\n`).join('')}`)
    .replace('env:\n', '$&    - name: DB_PASSWORD\n      value: Env-canary-2\n    - {name: X, value: canary}\n')
    .concat('# the old one was canary\n'),
  [`${MANIFESTS}/mine.yaml`]: staticPod('mine', { image: 'db', command: ['db', '-pcanary'], args: ['canary'] }),
  [`${MANIFESTS}/broken.yaml`]: 'kind: Pod\nspec: [\n  command: db -pcanary\n',
  [`${MANIFESTS}/etcd-login.yaml`]: 'kind: Pod\n---\nkind: Secret\ndata:\n  a: canary\n',
  '/etc/kubernetes/people': 'Token-canary-1,me,1\n',
  '/etc/kubernetes/enc.yaml': 'kind: EncryptionConfiguration\nresources:\n- keys:\n  - secret: canary\n',
  '/etc/kubernetes/cloud.conf': '[Global]\nuser = canary\npassword = Cloud-canary-3\n',
  '/etc/kubernetes/notes.txt': 'canary',
  '/etc/kubernetes/kubeadm-config.yaml':
    'kind: InitConfiguration\nbootstrapTokens:\n- token: canary\ncertificateKey: canary\n---\nkind: ClusterConfiguration\nclusterName: kept\n',
  '/etc/kubernetes/webhook.conf':
    'clusters:\n- cluster:\n    server: https://me:canary@kept.example\nusers:\n- user:\n    username: canary\n    exec:\n      args:\n      - canary\n      env: [{name: A, value: canary}]\n    token: >\n      canary\n',
  '/etc/kubernetes/one-line.conf': '{"kind":"Config","users":[{"user":{"x":"canary"}}]}',
  '/etc/cni/net.d/calico-kubeconfig': `kind: Config\r\nusers:\r\n- user:\r\n    token: "${JWT}"\r\n`,
  '/etc/cni/net.d/10-calico.conflist':
    '{\n  "type": "calico",\n  "policy": {\n    "k8s_auth_token": "canary"\n  }\n}\n',
  '/etc/containerd/config.toml': `[plugins.cri.registry.configs."r.example".auth]
  password = """
{"type": "canary"}
"""
  auth = 'canary'
  username = "canary"
[plugins.cri]
  sandbox_image = "pause:3.9" # was canary
`,
  '/etc/containerd/certs.d/r.example/hosts.toml': '[host."https://r.example".header]\n  x-login = ["canary"]\n',
  '/etc/containerd/certs.d/r.example/client.key': KEY,
  '/etc/containers/auth.json': '{"auths": {"r": {"x": "canary"}}}',
  '/etc/docker/daemon.json': '{\n"log-opts": {"splunk-token": "canary"}\n}',
  '/etc/systemd/system/containerd.service.d/env.conf':
    '[Service]\nEnvironment="HTTPS_PROXY=me:canary@proxy:3128" \\\n  LOGIN=canary\nEnvironmentFile=/opt/settings\nExecStartPre=/bin/login -p \\\n canary\n',
  '/opt/settings': 'AWS_ID="one\ncanary"\nGOMAXPROCS=2\n',
  '/etc/default/kubelet': '#OLD=canary\nKUBELET_EXTRA_ARGS=--v=2 --manifest-url-header=X-Login:canary\n',
  '/var/lib/kubelet/config.yaml': `${node['/var/lib/kubelet/config.yaml']}staticPodURLHeader:\n  X-Login:\n  - canary\n`,
  '/var/lib/kubelet/config.json': '{"auths": "canary"}',
  '/etc/fstab': '//nas/share /mnt cifs user=me,pass=canary 0 0\n',
  ...BALANCER_UNITS,
  '/etc/keepalived/keepalived.conf': `${KEEPALIVED_CONFIG}authentication { auth_pass canary }\nnotify "/bin/tell canary"\n`,
  '/etc/haproxy/haproxy.cfg': `${haproxyConfig('*:8443')}listen stats\n  stats auth me:canary\n  http-check send hdr X canary\nuserlist all\n  user me password canary\n  setenv A canary\n`,
  [POD_LOG]:
    LOG_LINES.map((line) => `2031-01-01T00:00:00Z stderr F ${line}\n`).join('') +
    '2031-01-01T00:00:00Z stderr P pass\n2031-01-01T00:00:00Z stderr P wo\n2031-01-01T00:00:00Z stderr F rd=canary\n',
  '/var/log/pods/shop_web-abcde_1234/web/0.log': 'canary\n',
}

t.test('no secret of any kind leaves a host for a bundle, and what explains a fault does', async (t) => {
  const agent = startAgent({ root: scratch(t, { ...node, ...PLANTED }) })
  t.teardown(agent.close)
  const gathered = (await agent.task('node_health', { facts: ALL_FACTS }, { check: true })).result
  const excerpts = async (budget) =>
    (await agent.task('read_excerpts', { budget, facts: { ...gathered, line: 'Token-canary-1' } }, { check: true }))
      .result
  const { files, logs, state, facts } = await excerpts(1e6)
  const lines = Object.entries({
    ...files,
    ...logs,
    ...state,
    facts: JSON.stringify(scrubData(facts), null, 1),
  }).flatMap(([name, text]) => text.split('\n').map((line) => `${name}: ${line}`))
  const secrets = ['canary', ...KEY_LINES, btoa(KEY).slice(64, 100)]
  t.same(
    lines.filter((line) => secrets.some((secret) => line.includes(secret))),
    [],
  )
  t.match(files, {
    [API_SERVER]: /--audit-log-maxage=30.*@proxy.example:3128/s,
    [`${MANIFESTS}/mine.yaml`]: '"image": "db"',
    '/etc/kubernetes/admin.conf': /server: https:.*client-certificate-data: \(.*kubernetes-admin/s,
    '/etc/kubernetes/webhook.conf': '@kept.example',
    '/etc/kubernetes/kubeadm-config.yaml': 'clusterName: kept',
    '/etc/cni/net.d/10-calico.conflist': '"type": "calico"',
    '/etc/containerd/config.toml': 'sandbox_image = "pause:3.9"',
    '/opt/settings': 'GOMAXPROCS=2',
    '/etc/haproxy/haproxy.cfg': /server \S+ 192.0.2.11:6443/,
    '/etc/keepalived/keepalived.conf': '192.0.2.100',
  })
  t.match(Object.values(logs), [/refused.*start failed in pod db.*the last line/s])
  t.match(state['files.txt'], /^0\d+ .*enc\.yaml \(left out/m)

  const { facts: _, ...small } = await excerpts(20_000)
  t.ok(JSON.stringify(small).length < 25_000, 'a small budget holds')
})

t.test('the lines that name a cause stay whole', async (t) => {
  const plain = [
    'open /var/run/secrets/kubernetes.io/serviceaccount/token: no such file or directory',
    '"Unable to authenticate the request" err="[invalid bearer token, service account token has expired]"',
    'failed to fetch token: Post "https://192.0.2.1:6443/api/v1/namespaces/a/serviceaccounts/b/token": EOF',
    'failed to load --tls-private-key-file=/etc/kubernetes/pki/apiserver.key --enable-bootstrap-token-auth=true',
    '{"msg":"Running: ","args":["etcd","--client-cert-auth=true","--data-dir=/var/lib/etcd"]}',
    'unrecognized feature gate: DisableCPUQuotaWithExclusiveCPUs',
    `containerID="${'0123456789abcdef'.repeat(4)}" image=etcd@sha256:${'ab'.repeat(32)}`,
  ]
  t.same(plain.map(scrub), plain)
  t.same(scrubData({ flags: { 'oidc-client-secret': 'x' }, argv: ['--token', 'x', '--v', '2'] }), {
    flags: { 'oidc-client-secret': '(hidden)' },
    argv: ['--token', '(hidden)', '--v', '2'],
  })
})
