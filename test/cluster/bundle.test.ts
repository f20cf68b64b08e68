import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import t from 'tap'
import { anyLab, nodemend, on } from '../lab/lab.ts'
import { doctor } from './doctoring.ts'

await anyLab()
const folder = mkdtempSync(join(tmpdir(), 'nodemend-bundle-'))
t.teardown(() => rmSync(folder, { recursive: true }))

const CHECKS = `
- id: listen-queue
  role: worker
  read:
    somaxconn: { sysctl: net.core.somaxconn }
    kubelet: { unit: kubelet }
    user: { command: id -un }
    log: { journal: kubelet }
    login: { file: /etc/kubernetes/kubelet.conf }
  when: kubelet.active and user.stdout == 'root' and log.lines is sequence and login.exists
  that: somaxconn < 0
  message: '{{ facts.name }} queues too many'
- id: admin-login
  hosts: cp1
  read:
    admin: { shell: 'cat /etc/kubernetes/admin.conf' }
    key: { file: /etc/kubernetes/pki/ca.key }
  that: "'client-key-data' in admin.stdout and 'PRIVATE KEY' in key.content"
  message: The check saw a redacted text
`

/** Every line of the host's private keys, also as kubeconfigs hold them, and the signature of every pod's token. */
const SECRETS = String.raw`
  for file in $(grep -RlE 'PRIVATE KEY' /etc/kubernetes /etc/ssl/etcd /var/lib/kubelet/pki 2>/dev/null); do
    sed -n '/BEGIN.*PRIVATE/,/END.*PRIVATE/p' $file | grep -v -- -----
  done
  sed -n 's/.*client-key-data: //p' /etc/kubernetes/*.conf | fold -w 64 | tail -n +2
  find /var/lib/kubelet/pods -name token -type f | xargs -r awk -F. '{ print $3 }'`

t.test('a bundle gives the same report without hosts, and holds no secret', async (t) => {
  const [bundle, checks] = [join(folder, 'lab.tar.gz'), join(folder, 'checks.yml')]
  writeFileSync(checks, CHECKS)
  t.teardown(() => on('w1', 'sysctl -w net.ipv4.ip_forward=1'))
  await on('w1', 'sysctl -w net.ipv4.ip_forward=0')
  // As when somebody's script logs what it has read.
  const secrets = (await Promise.all(['cp1', 'w1'].map((host) => on(host, SECRETS)))).join('\n').match(/.{20,}/g)!
  await on(
    'w1',
    `log=$(ls -d /var/log/pods/kube-system_kube-proxy-*/kube-proxy | head -1)/999.log
     { find /var/lib/kubelet/pods -name token -type f | xargs awk 1; cat /var/lib/kubelet/pki/kubelet.key; } |
       sed 's/^/2031-01-01T00:00:00Z stderr F /' > $log`,
  )
  t.teardown(() => on('w1', 'rm -f /var/log/pods/*/kube-proxy/999.log'))

  const live = await doctor('--bundle', bundle, '--checks', checks)
  t.match(live.find('node-prereqs', /forward/i), { host: 'w1' }, 'the planted fault is found')
  t.match(live.find('listen-queue'), { message: 'w1 queues too many' }, "so is that of a user's check")
  t.notOk(live.find('admin-login'), 'a condition sees a file as it is')

  const later = await nodemend(['doctor', '--from', bundle, '--json'])
  const findings = later.events.filter(({ type }) => type === 'finding')
  t.same([later.status, findings], [live.status, live.findings], 'the same findings and commands')
  t.same(later.events.at(-1).unverified, live.summary.unverified)

  const tar = (flags) => execFileSync('tar', [flags, bundle], { encoding: 'utf8', maxBuffer: 2 ** 28 })
  const [names, content] = [tar('-tzf'), tar('-xzOf')]
  for (const name of [
    'cp1/logs/kubelet.log',
    'w1/logs/containerd.log',
    'w1/files/etc/containerd/config.toml',
    '-999.log',
  ])
    t.match(names, name)
  t.match(names, /cp1\/logs\/pods\/kube-system_kube-apiserver-cp1\//)
  t.ok(secrets.length > 100, `the lab has ${secrets.length} lines of keys and tokens`)
  t.equal(secrets.filter((secret) => content.includes(secret)).length, 0, 'none of them is in the bundle')
})
