// The facts of a healthy cluster of cp1, cp2, cp3 and w1, for the tests of doctor's checks.
import t from 'tap'
import { evaluate } from '#controller/doctor/evaluate.ts'
import { loadChecks } from '#controller/doctor/registry.ts'
import { startAgent } from './agent.ts'
import { writeSampleCluster } from './sample-cluster.ts'
import { scratch } from './tree.ts'

export const CHECKS = await loadChecks()
export const NO_RUNS = { isAlive: () => undefined }
export const DAY = 86_400_000
const PLANES = { cp1: '192.0.2.11', cp2: '192.0.2.12', cp3: '192.0.2.13' }
export const ADDRESSES = { ...PLANES, w1: '192.0.2.21' }
const COMPONENTS = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler']
const peerUrls = (address) => [`https://${address}:2380`]
export const bridged = (name, network, subnet) => ({
  name,
  network,
  plugin: 'bridge',
  bridge: 'cni0',
  subnets: [subnet],
})

/** What the agent reads from a sample node's files, and what a healthy running node would add. */
async function healthOf([host, root], index) {
  const agent = startAgent({ root })
  const facts = ['addresses', 'pki', 'manifests', 'mountedTokens', 'proxies']
  const { result } = await agent.task('node_health', { facts }, { check: true })
  await agent.close()
  for (const server of result.addresses.servers) server.answers = true
  const node = {
    ...result,
    host,
    wanted: [],
    clockAhead: 0,
    held: ['127.0.0.1', ADDRESSES[host]],
    kubeletChanges: [],
    kernel: { running: '6.1.0-9', cgroupNamespaces: true },
    cni: { files: [bridged('20-own.conf', 'own', `10.244.${index}.0/24`)], bridges: [], pods: [], flannelRanges: [] },
    system: {
      kubelet: 'active (running)',
      runtime: { service: 'containerd', health: true },
      swap: [],
      forwarding: true,
      bridgeFiltering: true,
      cgroupDrivers: { kubelet: 'systemd', runtime: 'systemd' },
      disks: [{ path: '/var/lib/kubelet', freeSpace: 0.5, freeInodes: 0.9 }],
    },
  }
  if (!PLANES[host]) return node
  const members = Object.entries(PLANES).map(([name, at], id) => ({
    id: `${id}`,
    name,
    peerUrls: peerUrls(at),
    health: true,
  }))
  const status = { memberId: `${index}`, clusterId: '7', leader: '0' }
  const nodes = Object.entries(ADDRESSES).map(([name, at], n) => ({
    name,
    addresses: [at],
    podRanges: [`10.244.${n}.0/24`],
  }))
  return {
    ...node,
    pods: COMPONENTS.map((name) => ({ name, running: true, started: node.now - DAY, restarts: 0 })),
    api: { health: true, milliseconds: 9 },
    etcd: { health: true, milliseconds: 9, peerUrls: peerUrls(PLANES[host]), status, members, alarms: [] },
    cluster: { nodes, servers: [], caKeyIds: node.pki.trust[0].keyIds, cnis: [], leases: [] },
    webhooks: [],
  }
}

const roots = writeSampleCluster(scratch(t), { controlPlanes: PLANES, endpoint: 'api.example:6443' })
const healthy = await Promise.all(Object.entries(roots).map(healthOf))

/** What doctor finds once `plant` has edited the facts of the hosts, which it gets by name. */
export function findingsAfter(plant, { lost = [], runs = NO_RUNS, backups = [], limit, only } = {}) {
  const nodes = Object.fromEntries(structuredClone(healthy).map((node) => [node.host, node]))
  plant(nodes)
  return evaluate(
    CHECKS,
    Object.values(nodes),
    ({ id }) => only?.includes(id) ?? true,
    { flags: ['-i', 'hosts.ini'], limit },
    { lost, runs, backups: () => backups },
  )
}

export const set = Object.assign
export const certificate = (node, name) => node.pki.certificates.find(({ path }) => path.endsWith(`/${name}`))
export const hook = (fault, more) => ({ configuration: 'nginx', name: 'a.b.c', where: 'a.b.svc:443', fault, ...more })
export const server = (address, answers) => ({
  place: 'ConfigMap kube-system/kube-proxy',
  address,
  port: 6443,
  answers,
})
export function takeDown(node) {
  set(node, { cluster: undefined, api: { health: 'refused' } })
  set(node.etcd, { health: 'refused', status: undefined, members: [] })
  for (const pod of node.pods.slice(0, 2)) set(pod, { running: false, difference: 'has exited with status 1' })
}
