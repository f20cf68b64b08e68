import { spawn } from 'node:child_process'
import { once } from 'node:events'
import t from 'tap'
import { readProcess } from '#agent/kubeadm/container-process.ts'
import { compareWithRunning, runsOutdated, staticPodSettles } from '#agent/kubeadm/running-pods.ts'
import { commandOf, findStaticPod } from '#agent/kubeadm/static-pods.ts'
import { Disk } from '#agent/os/disk.ts'
import { filesOver } from '#agent/os/files.ts'
import { CONTROL_PLANE, hostWith } from './fake-cluster.ts'

const NGINX = JSON.stringify({
  kind: 'Pod',
  metadata: { name: 'nginx-proxy', namespace: 'kube-system' },
  spec: { containers: [{ name: 'nginx-proxy', command: ['nginx'], env: [{ name: 'TZ', value: 'UTC' }] }] },
})

/** As cri-dockerd reports a container: with a pid and no process. `shown` gives what /proc has of it. */
async function running(t, name, shown) {
  const manifests = { ...CONTROL_PLANE, '/etc/kubernetes/manifests/nginx-proxy.yaml': NGINX }
  const pod = findStaticPod(await hostWith(t, manifests), name)
  const proc = Object.entries(shown(commandOf(pod.pod))).map(([file, entries]) => [
    `/proc/42/${file}`,
    entries.map((entry) => `${entry}\0`).join(''),
  ])
  const annotations = { ...pod.pod.metadata.annotations, 'kubernetes.io/config.source': 'file' }
  const container = {
    name: pod.pod.spec.containers[0].name,
    sandboxId: 's',
    pod: { namespace: 'kube-system', name: `${name}-cp1` },
    state: 'running',
  }
  const containers = () => ({
    sandboxes: async () => [{ id: 's', annotations }],
    containers: async () => [{ ...container, started: Infinity, pid: 42 }],
  })
  const host = { ...(await hostWith(t, { ...manifests, ...Object.fromEntries(proc) })), containers }
  return { host, pod, settled: await staticPodSettles(host, name, false).until() }
}

t.test("with cri-dockerd, a control plane's pod is compared with what /proc shows", async (t) => {
  for (const [shown, reason] of [
    [(cmdline) => ({ cmdline, environ: ['PATH=/bin'] })],
    [(args) => ({ cmdline: ['/sbin/docker-init', '--', ...args], environ: ['PATH=/bin'] })],
    [(cmdline) => ({ cmdline, environ: ['PATH=/bin', 'https_proxy=x'] }), 'it still runs with https_proxy'],
    [(args) => ({ cmdline: [...args, '--v=9'], environ: [] }), 'it runs with other arguments than its manifest has'],
  ]) {
    const { host, pod, settled } = await running(t, 'kube-scheduler', shown)
    t.equal(settled, reason ?? true)
    t.equal(await runsOutdated(host, pod), reason !== undefined)
  }
})

t.test('another pod may rewrite its title, and is only searched for a proxy', async (t) => {
  const cmdline = ['nginx: master process nginx']
  for (const [environ, expected] of [
    [['', '', ''], true],
    [[], true],
    [['HTTP_PROXY=x'], 'it still runs with HTTP_PROXY'],
  ])
    t.equal((await running(t, 'nginx-proxy', () => ({ cmdline, environ }))).settled, expected)
})

t.test('a pod whose process is unknown has not settled, and is not restarted for that', async (t) => {
  for (const name of ['kube-scheduler', 'nginx-proxy']) {
    for (const shown of [() => ({}), () => ({ cmdline: [], environ: [] }), (cmdline) => ({ cmdline })]) {
      const { host, pod, settled } = await running(t, name, shown)
      t.match(settled, /neither the runtime nor \/proc shows/)
      t.equal((await compareWithRunning(host, pod)).needsRestart, false)
      t.equal(await runsOutdated(host, pod), false)
    }
  }
})

t.test("the kernel's own files are read", { skip: process.platform !== 'linux' }, async (t) => {
  const args = ['-e', 'console.log(); process.stdin.resume()', '', 'two words']
  const child = spawn(process.execPath, args, { env: { https_proxy: 'a=b' } })
  await once(child.stdout, 'data')
  const host = { files: filesOver(new Disk(undefined), { user: '/', login: '/', of: () => undefined }) }
  const found = readProcess(host, { pid: child.pid })
  t.strictSame(found.args, [process.execPath, ...args])
  t.ok(found.env.includes('https_proxy=a=b'))
  child.stdin.end()
  await once(child, 'exit')
  t.equal(readProcess(host, { pid: child.pid }), undefined)
})
