import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { redact } from '#agent/formats/redact.ts'
import { startAgent } from '../../support/agent.ts'
import { writeSampleCluster } from '../../support/sample-cluster.ts'
import { scratch, writeTree } from '../../support/tree.ts'

const { cp1: root } = writeSampleCluster(scratch(t), { workers: {}, env: { http_proxy: 'http://u:canary@proxy:3128' } })
const agent = startAgent({ root })
t.teardown(agent.close)
const read = async (known = {}) => (await agent.task('read_baseline', { known }, { check: true })).result.entries
const cniLogin = (token) => ({ 'etc/cni/net.d/calico-kubeconfig': `users:\n- user:\n    token: ${token}\n` })

t.test('secret material is noted by its hash alone', async (t) => {
  writeTree(root, { ...cniLogin('canary'), 'etc/kubernetes/encryption.yaml': 'aescbc: canary\n' })
  const entries = await read()
  const clientKey = /client-key-data: (\S+)/.exec(readFileSync(join(root, 'etc/kubernetes/admin.conf'), 'utf8'))[1]
  t.notMatch(JSON.stringify(entries), /canary|PRIVATE KEY/)
  t.notMatch(JSON.stringify(entries), clientKey.slice(40, 80))
  t.same(Object.keys(entries['/etc/kubernetes/pki/ca.key']), ['attributes', 'hash'])
  t.match(entries['/etc/kubernetes/manifests/etcd.yaml'].text, '--data-dir')
})

t.test("the runtime's configuration is noted without its logins", async (t) => {
  const hosts = '/etc/containerd/certs.d/registry/hosts.toml'
  writeTree(root, {
    'etc/containerd/config.toml': 'SystemdCgroup = true\n[registry.auth]\n  password = "canary"\n',
    [hosts.slice(1)]:
      '[host."a".header]\n  x-login = [\n    "canary",\n  ]\n\n[host."b"]\n  header = { cookie = "canary" }\n  skip_verify = true\n',
    'etc/docker/key.json': '{"d": "canary"}',
    'etc/containers/auth.json': 'canary',
  })
  const entries = await read()
  t.notMatch(JSON.stringify(entries), 'canary')
  t.match(entries['/etc/containerd/config.toml'].text, 'SystemdCgroup = true')
  t.match(entries[hosts].text, /\[host\."b"\][^]*skip_verify = true/)
  t.same(Object.keys(entries['/etc/docker/key.json']), ['attributes', 'hash'])
})

t.test('the churn of a healthy node changes nothing', async (t) => {
  const before = await read()
  const current = 'var/lib/kubelet/pki/kubelet-client-current.pem'
  rmSync(join(root, current))
  writeTree(root, {
    ...cniLogin('renewed'),
    [current]: { link: 'kubelet-client-2031-01-01-00-00-00.pem' },
    [current.replace('current', '2031-01-01-00-00-00')]: 'rotated',
    'etc/kubernetes/tmp/kubeadm-backup-manifests/etcd.yaml': 'old',
  })
  t.same(await read(), before)
})

t.test('a known text does not travel, and a loop of links ends', async (t) => {
  const path = '/var/lib/kubelet/config.yaml'
  writeTree(root, { 'etc/cni/loop': { link: '/etc/cni' } })
  const { hash } = (await read())[path]
  t.same(Object.keys((await read({ [path]: hash }))[path]), ['attributes', 'hash'])
})

t.test('what may be a secret is hidden, and what plainly is not stays', async (t) => {
  const secret = [
    '    - --oidc-client-secret=canary',
    '    - --token\n    - canary',
    '    - name: DB\n      value: canary',
    'password: |\n  one\n  canary',
    '{"auth_token": "canary"}',
    'Environment="HTTPS_PROXY=u:canary@proxy:3128"',
  ]
  for (const text of secret) t.notMatch(redact(text), 'canary')
  const plain = ['--tls-private-key-file=/etc/kubernetes/pki/a.key', 'image: etcd:3@sha256:ab', 'maxPods: 110']
  t.same(plain.map(redact), plain)
})
