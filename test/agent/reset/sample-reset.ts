// A node in a folder, which goes through the planners of a reset. Its programs and its network are stand-ins.
import { rmSync } from 'node:fs'
import { load } from 'js-yaml'
import { hostsEntries } from '#agent/formats/address-text.ts'
import { handlerFor } from '#agent/journal/handlers.ts'
import { sharedKeyHashes } from '#modules/kubeadm/reset/pki.ts'
import { planners } from '../../support/modules.ts'
import { sampleCluster } from '../../support/sample-cluster.ts'
import { writeTree } from '../../support/tree.ts'
import { hostWith } from '../cluster/fake-cluster.ts'

const PLANES = { cp1: '192.0.2.11', cp2: '192.0.2.12', cp3: '192.0.2.13' }
export const NODES = sampleCluster({ keys: 'ecdsa', controlPlanes: PLANES, endpoint: 'api.test:6443' })
// The planners read these over and over, so what no test needs is left out.
for (const files of Object.values(NODES)) {
  for (const path of Object.keys(files).filter((each) => each.includes('/manifests/')))
    files[path] = files[path].replace(/^ {4}(?:\w+Probe|resources|ports):\n(?: {4}[ -].*\n)+/gm, '')
  files['/var/lib/kubelet/config.yaml'] = files['/var/lib/kubelet/config.yaml']
    .match(/^(?:kind|apiVersion|staticPodPath):.*\n/gm)
    .join('')
}
export const MANIFESTS = '/etc/kubernetes/manifests'
export const API = `${MANIFESTS}/kube-apiserver.yaml`
export const ETCD = `${MANIFESTS}/etcd.yaml`
export const KUBELET = '/var/lib/kubelet'
const KUBECONFIGS = ['admin', 'controller-manager', 'scheduler'].map((name) => `/etc/kubernetes/${name}.conf`)
const PUBLIC = '192.0.2.100'

export function withFlag(manifest: string, flag: string): string {
  return manifest.replace(/^ {4}- (?:kube-[a-z-]+|etcd)\n/m, `$&    - ${flag}\n`)
}

export function pointedAt(kubeconfig: string, server: string): string {
  return kubeconfig.replace(/server: .*/, `server: https://${server}`)
}

export function staticPod(name: string, container = {}): string {
  return JSON.stringify({
    kind: 'Pod',
    metadata: { name },
    spec: { containers: [{ name, image: name, ...container }] },
  })
}

export const endpointAt = (address: string) => ({ '/etc/hosts': `127.0.0.1 localhost\n${address} api.test\n` })

/** A file that is `undefined` is left out. `machine` changes what the stand-ins answer. */
export async function sampleNode(t, name, files = {}, { view: viewed = {}, ...machine } = {}) {
  const { minor = 34, cpus = 2, vips = [], removed = [], silent = [], busy = [], running = true, unit = '' } = machine
  const { preflight = { rc: 1, stderr: '[ERROR Port-10250]: in use' } } = machine
  const all = { ...NODES[name], '/proc/meminfo': 'MemTotal: 4000000 kB\n', ...endpointAt(PUBLIC), ...files }
  const base = await hostWith(t, Object.fromEntries(Object.entries(all).filter(([, text]) => text !== undefined)))
  const [queries, probes] = [[], []]
  const answers = {
    nproc: () => ({ stdout: `${cpus}\n` }),
    systemctl: () => ({ stdout: unit }),
    kubelet: (words) => ({ rc: Number(words.some((word) => removed.includes(word.split('=')[0]))) }),
    kubeadm: ([verb]) => (verb === 'version' ? { stdout: `v1.${minor}.3` } : preflight),
  }
  const host = {
    ...base,
    live: true,
    async query([program, ...words]) {
      queries.push(words.join(' '))
      return { rc: 0, stdout: '', stderr: '', ...answers[program.split('/').at(-1)](words) }
    },
    containers: () => ({ sandboxes() {}, containers: async () => (running ? [{ state: 'running' }] : []) }),
    etcd: () => ({ status: async () => ({ leader: '1', clusterId: '1' }) }),
    network: () => ({
      addresses: () =>
        [PLANES[name] ?? '192.0.2.21', ...vips].map((address) => ({ address, prefix: 32, interface: 'eth0' })),
      resolve: async (hostName) => hostsEntries(base.files.readText('/etc/hosts'), [hostName]),
      canConnect: async (_, port) => busy.includes(port),
      async probe(url) {
        probes.push(new URL(url).host)
        if (silent.includes(new URL(url).hostname)) throw new Error(`${url}: no answer`)
        return { status: 200 }
      },
    }),
  }
  const ca = NODES.cp1['/etc/kubernetes/pki/ca.crt']
  const view = {
    seenFrom: 'cp3',
    peer: `${PLANES.cp3}:6443`,
    ca,
    sharedKeys: { ...sharedKeyHashes(base.files, '/etc/kubernetes/pki'), 'ca.key': 'hash' },
    controlPlanes: Object.keys(PLANES),
    controlPlaneEndpoint: 'api.test:6443',
    kubernetesVersion: /kube-apiserver:(\S+)/.exec(NODES.cp1[API])[1],
    configVersion: `kubeadm.k8s.io/v1beta${minor >= 31 ? 4 : 3}`,
    configuration: {},
    kubeletConfig: load(NODES.cp1[`${KUBELET}/config.yaml`]),
    clusterInfo: { server: 'https://api.test:6443', ca },
    etcd: { clusterId: '1', others: 2, peers: ['cp3=https://192.0.2.13:2380'] },
    node: { ready: true, saved: { labels: {}, annotations: {}, spec: { taints: [] } }, installers: [] },
    ...viewed,
  }
  const common = { view, rejoin: true, targets: [], ignore_preflight_errors: [], independents: ['cp3'], token: 'a.b' }
  const plan = async (module, args = {}) => planners[module]({ ...common, ...args }, host)

  /** Each command, with the files as it found them. */
  const commands = []
  const watched = [API, ETCD, ...KUBECONFIGS, `${MANIFESTS}/kube-vip.yaml`]
  const notes = [
    'kubeadm.yaml',
    'reset/discovery.conf',
    'reset/patches/etcd+json.json',
    'reset/patches/kubeletconfiguration+merge.json',
  ]
  async function run(module, args = {}) {
    for (const change of (await plan(module, args)).changes ?? []) {
      if (!handlerFor(change).live) await handlerFor(change).apply(change, base)
      else if (change.argv) {
        const found = watched.map((path) => [path, base.files.readText(path)])
        const given = notes.map((note) => [
          note,
          load(base.files.readText(`/var/lib/nodemend/notes/${note}`) ?? 'null'),
        ])
        commands.push({ line: change.argv.join(' '), why: change.why, ...Object.fromEntries([...found, ...given]) })
        actAsKubeadm(base, NODES[name], change.argv)
      }
    }
  }
  const runAll = async (steps: string, args = {}) => {
    for (const step of steps.split(' ')) await run(step, args)
    return commands.findLast(({ line }) => line.startsWith('kubeadm join --'))
  }
  const rejoin = (args = {}) => runAll('prepare_join join_node finish_join finish_reset', args)
  /** Gives the command that starts kubelet. */
  const reset = (args = {}) => runAll('judge_reset record_node wipe_node', args).then(() => rejoin(args))
  return { host, plan, run, reset, rejoin, commands, queries, probes, read: base.files.readText }
}

/** Deletes and writes the files that kubeadm does. */
function actAsKubeadm({ root, files }, fresh, [program, verb, ...words]) {
  if (program !== 'kubeadm') return
  const write = (paths) => writeTree(root, Object.fromEntries(paths.map((path) => [path, fresh[path]])))
  if (verb === 'reset') {
    const inside = [MANIFESTS, '/etc/kubernetes/pki', KUBELET].flatMap((folder) =>
      files.list(folder).map((name) => `${folder}/${name}`),
    )
    for (const path of [...inside, ...KUBECONFIGS, '/etc/kubernetes/kubelet.conf', '/etc/kubernetes/super-admin.conf'])
      rmSync(root + path, { recursive: true, force: true })
  } else if (words.includes('control-plane-prepare')) {
    write([...KUBECONFIGS, ...Object.keys(fresh).filter((path) => path.startsWith(`${MANIFESTS}/kube-`))])
  } else if (verb === 'join' && words[0] !== 'phase') write(['/etc/kubernetes/kubelet.conf', `${KUBELET}/config.yaml`])
}
