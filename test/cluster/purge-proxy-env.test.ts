import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { ensureLab, inventory, kubectl, nodemend, on, scratch, until, writeInventory } from '../lab/lab.ts'
import { LONG } from './long.ts'

const PASSWORD = 'canary'
const PROXY = `http://u:${PASSWORD}@10.213.0.1:1023`
const MANIFESTS = '/etc/kubernetes/manifests'
const DROP_IN = '/etc/systemd/system/containerd.service.d/site.conf'
const COMPONENTS = ['kube-apiserver', 'kube-controller', 'kube-scheduler', 'kube-proxy']

// Stands in for a CNI that cannot reach the API and is deep in its back-off: once a pod has met a kube-proxy with a
// proxy, it crashes for good. Otherwise kubelet's next try could fix it at any moment of the repair.
const FLANNEL = `
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: kube-flannel-ds, namespace: kube-system }
spec:
  selector: { matchLabels: { app: flannel } }
  template:
    metadata: { labels: { app: flannel } }
    spec:
      hostNetwork: true
      hostPID: true
      terminationGracePeriodSeconds: 0
      nodeSelector: { kubernetes.io/hostname: w1 }
      volumes: [{ name: pod, emptyDir: {} }]
      containers:
        - name: flannel
          image: lab.local/busybox:1
          securityContext: { privileged: true }
          volumeMounts: [{ name: pod, mountPath: /pod }]
          command:
            - sh
            - -c
            - |
              busybox grep -q _proxy= /proc/$(busybox pidof kube-proxy)/environ && : > /pod/stuck
              [ -e /pod/stuck ] && exit 1
              : > /pod/ready
              sleep 9999
          readinessProbe: { exec: { command: [sh, -c, '[ -e /pod/ready ]'] }, periodSeconds: 1 }
`

const hosts = Object.keys(
  await ensureLab('single', { initEnv: `http_proxy=${PROXY} https_proxy=${PROXY} no_proxy=10.213.0.11` }),
)
const outputs: string[] = []

async function run(...args: string[]) {
  const outcome = await nodemend([...args, '-v', '--log-file', join(scratch, `${outputs.length}.log`)])
  outputs.push(outcome.stdout, outcome.stderr)
  return { ...outcome, text: outcome.stdout + outcome.stderr }
}

const purge = (...args: string[]) =>
  run('run', 'purge-proxy-env', ...(args.includes('-i') ? [] : ['-i', inventory]), ...args)
const changedIn = ({ events }) => Object.values(events.at(-1).hosts).map(({ changed }) => changed)
const kubeSystem = (...args: string[]) => kubectl('-n', 'kube-system', ...args)
const logs = () => kubeSystem('logs', '--tail=1', '-l', 'k8s-app=kube-proxy')
const flannel = (path: string) => kubeSystem('get', 'pods', '-l', 'app=flannel', '-o', `jsonpath={.items[0]${path}}`)
const environmentOf = (host: string, name: string) => on(host, `tr '\\0' '\\n' < /proc/$(pgrep -nx ${name})/environ`)

/** All that the repair may change, to the byte. */
function state() {
  const files = `find /etc/kubernetes /etc/systemd/system /etc/environment /etc/profile.d -type f | sort | xargs -I{} sh -c 'stat -c "%a %u:%g" {}; sha256sum {}'`
  return Promise.all([
    ...hosts.map((host) => on(host, files)),
    kubeSystem(
      'get',
      'daemonset/kube-proxy',
      'configmap/kubeadm-config',
      '-o',
      'jsonpath={.items[*].spec}{.items[*].data}',
    ),
  ])
}

await on('w1', `cat > ${DROP_IN}; systemctl daemon-reload; systemctl restart containerd`, {
  input: `[Service]\nEnvironment="HTTPS_PROXY=${PROXY}" SITE=lab\n`,
})
await on('w1', 'cat > /etc/profile.d/site.sh', { input: `export https_proxy=${PROXY} SITE=lab\n` })
await on('cp1', 'kubectl --kubeconfig /etc/kubernetes/admin.conf apply -f -', { input: FLANNEL })
const config = await kubeSystem('get', 'configmap', 'kubeadm-config', '-o', 'jsonpath={.data.ClusterConfiguration}')
const ClusterConfiguration = `${config.replace('apiServer: {}', `apiServer:\n  extraEnvs:\n  - name: HTTPS_PROXY\n    value: ${PROXY}`)}\n`
await kubeSystem('patch', 'configmap', 'kubeadm-config', '-p', JSON.stringify({ data: { ClusterConfiguration } }))
const faulty = await state()

t.test('the fault is real', async (t) => {
  await t.rejects(logs(), /proxyconnect tcp/)
  t.match(faulty.at(-1), /extraEnvs/)
})

t.test('a typo in a playbook is found before any connection', async (t) => {
  const playbook = join(scratch, 'typo.yml')
  writeFileSync(playbook, '- hosts: all\n  tasks:\n    - proxy_in_statik_pods:\n')
  // The lab logs in as root by itself, so these go by another name.
  const asProbe = ['-i', inventory, '-e', 'ansible_user=probe']
  const logins = () => on('cp1', 'journalctl --sync; journalctl -u ssh | grep "user probe" || true')
  const { status, text } = await run('run', playbook, ...asProbe)
  t.equal(status, 4)
  t.match(text, /typo\.yml:3:7/)
  t.match(text, /proxy_in_static_pods/)
  t.equal(await logins(), '')
  await run('exec', 'cp1', '-m', 'ping', ...asProbe)
  t.ok(await until(logins), 'a connection would have shown')
})

t.test('--check --diff shows the edits and changes nothing', async (t) => {
  await Promise.all(hosts.map((host) => on(host, 'touch /run/before-check')))
  const { status, text } = await purge('--check', '--diff')
  t.equal(status, 0, 'it succeeds', { text })
  for (const shown of [
    /-\s+- name: https_proxy/,
    /kube-scheduler\.yaml/,
    /kube-system\/kube-proxy/,
    /kubeadm-config/,
    /Rotate it/,
    /site\.sh .*kubeadm upgrade/s,
  ]) {
    t.match(text, shown)
  }
  t.same(await state(), faulty)
  const written = 'find /etc /root /home /tmp /usr /opt /var/tmp -newer /run/before-check -not -path "/etc/cni*"'
  for (const host of hosts) t.equal(await on(host, written), '', `nothing is written on ${host}`)
})

t.test('it stops before any write', async (t) => {
  t.equal((await purge()).status, 4, 'without --yes or a terminal')
  t.match(
    await purge('--yes', '-e', 'proxy_scope=al'),
    { status: 4, text: /`proxy_scope` must be one of cluster, all/ },
    'at a misspelt value',
  )
  await on('cp1', `cp ${MANIFESTS}/kube-scheduler.yaml ${MANIFESTS}/kube-scheduler.yaml.bak`)
  const stray = await purge('--yes', '-e', 'proxy_scope=all')
  await on('cp1', `rm ${MANIFESTS}/kube-scheduler.yaml.bak`)
  t.match(stray, { status: 1, text: `${MANIFESTS}/kube-scheduler.yaml.bak` }, 'at a second manifest')
  t.same(await state(), faulty)
})

t.test('the run repairs the cluster, and a second one changes nothing', async (t) => {
  await until(async () => Number(await flannel('.status.containerStatuses[0].restartCount')) > 0)
  const crashing = await flannel('.metadata.name')
  const { status, text } = await purge('--yes', '--diff')
  t.equal(status, 0, 'it succeeds', { text })
  await t.resolves(logs())
  for (const name of COMPONENTS)
    t.notMatch(await environmentOf('cp1', name), /_proxy=/i, `${name} runs without a proxy`)
  t.notMatch((await state()).at(-1), /_proxy/i)
  t.not(await flannel('.metadata.name'), crashing, 'the CNI pod is a new one')
  t.equal(await flannel('.status.containerStatuses[0].ready'), 'true')
  t.match(await environmentOf('w1', 'containerd'), /HTTPS_PROXY=/, 'the runtime keeps its proxy')
  t.same(changedIn(await purge('--yes', '--json')), [0, 0, 0])
  await kubeSystem('delete', 'daemonset', 'kube-flannel-ds')
})

t.test('rollback restores every byte, and the processes', async (t) => {
  const { status, text } = await run('rollback', 'last', '--yes')
  t.equal(status, 0, 'it succeeds', { text })
  t.same(await state(), faulty)
  for (const name of COMPONENTS)
    t.match(await environmentOf('cp1', name), /https_proxy=/, `${name} has the proxy again`)
})

t.test('repair mode moves the proxy and exempts the cluster, for a login user with sudo', LONG, async (t) => {
  const addUser = `useradd -m ops && echo ops:ops-sudo-word | chpasswd && cp -r /root/.ssh /home/ops && chown -R ops /home/ops && echo 'ops ALL=(ALL) ALL' > /etc/sudoers.d/ops`
  await Promise.all(hosts.map((host) => on(host, addUser)))
  const asOps = await writeInventory(hosts, { ansible_user: 'ops', ansible_become_password: 'ops-sudo-word' })
  const moved = PROXY.replace('1023', '1022')
  const args = ['-i', asOps, '--yes', '-e', 'proxy_mode=update', '-e', `proxy_url=${moved}`]
  const { status, text } = await purge(...args, '--diff')
  t.equal(status, 0, 'it succeeds', { text })
  await t.resolves(logs())
  for (const name of COMPONENTS) {
    const environment = await environmentOf('cp1', name)
    t.match(environment, `https_proxy=${moved}`)
    t.match(environment, /no_proxy=10.213.0.11,10.96.0.0\/12,10.244.0.0\/16,.svc,.cluster.local,.*10.213.0.22/)
  }
  t.same(changedIn(await purge(...args, '--json')), [0, 0, 0])
})

t.test('scope all cleans the hosts too, with Bun as the runtime', async (t) => {
  const fetched = await nodemend(['agent', 'fetch', 'linux-x64', '--json'], { prefix: [] })
  t.equal(fetched.status, 0, 'Bun is fetched', { fetched })
  const bun = fetched.events.find(({ type }) => type === 'result').result.path
  const withBun = await writeInventory(hosts, { nodemend_runtime: bun })
  const args = ['-i', withBun, '--yes', '-e', 'proxy_scope=all']
  const { status, text } = await purge(...args, '--diff')
  t.equal(status, 0, 'it succeeds', { text })
  await t.resolves(logs())
  for (const name of COMPONENTS) t.notMatch(await environmentOf('cp1', name), /_proxy=/i)
  t.match(await on('cp1', 'ls /var/lib/nodemend/runtime'), /^bun-\w+$/, 'Bun is the only runtime there')
  t.equal(await on('w1', `cat ${DROP_IN} /etc/profile.d/site.sh`), '[Service]\nEnvironment=SITE=lab\nexport SITE=lab')
  t.notMatch(await environmentOf('w1', 'containerd'), /_proxy=/i)
  t.same(changedIn(await purge(...args, '--json')), [0, 0, 0])
})

t.test('the password is in no output, log or controller state', async (t) => {
  const paths = readdirSync(scratch, { recursive: true, encoding: 'utf8' }).filter((path) =>
    statSync(join(scratch, path)).isFile(),
  )
  t.ok(paths.some((path) => path.startsWith('state/')) && paths.includes('2.log'), 'there is state, and a log')
  t.same(
    paths.filter((path) => readFileSync(join(scratch, path), 'utf8').includes(PASSWORD)),
    [],
  )
  t.notMatch(outputs.join('\n'), new RegExp(`${PASSWORD}|ops-sudo-word`))
})
