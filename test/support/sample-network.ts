// Gives the hosts of sample-facts.ts the facts of a healthy network, for the tests of the checks between hosts.
import { readFileSync } from 'node:fs'
import { parseIptables } from '#agent/formats/iptables-rules.ts'
import { parseNftTables } from '#agent/formats/nft-rules.ts'
import { pruned } from '#checks/shared/firewall/prune.ts'
import { planDials } from '#controller/doctor/dial-plan.ts'
import { packagePath } from '#controller/model/paths.ts'

export const VIP = '192.0.2.100'
export const FLANNEL = { name: 'flannel.1', kind: 'VXLAN', port: 8472, mtu: 1450, over: 'eth0', isRouted: true }
const PLANE_PORTS = { api: 6443, kubelet: 10250, etcd: 2379, 'etcd-peer': 2380 }

export function portsOf(role, address) {
  const isPlane = role === 'control-plane'
  const served = Object.entries(isPlane ? PLANE_PORTS : { kubelet: 10250 })
  return {
    address,
    interfaces: [{ address, prefix: 24, device: { name: 'eth0', mtu: 1500 } }],
    serves: served.map(([kind, port]) => ({ kind, address, port, listensAt: ['::'] })),
    dialsKubelets: isPlane,
    ...(isPlane && { service: { kind: 'service', address: '10.96.0.1', port: 443 }, podRange: '10.244.0.0/16' }),
  }
}

/** Turns a fault in the network into a plant for any sample cluster. */
export const wired = (plant) => (hosts) => {
  const nodes = Object.values(hosts)
  for (const node of nodes) {
    const servers = [{ address: '10.96.0.10', answer: true }]
    const name = 'kubernetes.default.svc.cluster.local'
    node.ports = portsOf(node.role, node.held[1])
    node.podLinks = { tunnels: [] }
    node.firewall = []
    node.dnsQueries = { place: '/var/lib/kubelet/config.yaml', domain: 'cluster.local', name, servers }
  }
  for (const [index, targets] of planDials(nodes).entries())
    nodes[index].dials = targets.map((target) => ({ ...target, outcome: 'open' }))
  const pods = [{ name: 'coredns-a', node: 'cp1', ready: true, since: 0 }]
  const dnsServices = [{ name: 'kube-dns', addresses: ['10.96.0.10'], selector: 'k8s-app=kube-dns', pods }]
  hosts.cp1.serviceAddons = { hasKubeProxy: true, hasPolicies: false, dnsServices }
  plant(hosts)
}

/** The dials of these hosts to a port of another end so. */
export function fail(senders, receiver, port, outcome = 'silent') {
  for (const dial of senders.flatMap(({ dials }) => dials))
    if (dial.address === receiver.ports.address && dial.port === port) dial.outcome = outcome
}

/** Takes lines as iptables-save prints them. A chain accepts unless a line such as `:INPUT DROP` says otherwise. */
export function iptables(...lines) {
  const saved = [':INPUT ACCEPT', ':FORWARD ACCEPT', ':OUTPUT ACCEPT', ...lines].join('\n')
  return pruned([{ tool: 'iptables', family: 'ip', name: 'filter', chains: parseIptables(saved) }])
}

export const listing = (name) => readFileSync(packagePath('checks/shared/firewall/samples', `${name}.txt`), 'utf8')

/** What the real ufw, firewalld or nft has set up. */
export function recorded(name) {
  if (name === 'ufw') return iptables(listing(name))
  return pruned(parseNftTables(listing(name)).map((table) => ({ tool: 'nft', ...table })))
}

/** Sets keepalived up on the control planes, and gives the VIP to these of them. */
export function keepalived({ cp1, cp2, cp3 }, ...holders) {
  for (const node of [cp1, cp2, cp3]) {
    const vrrp = { routerId: 51, device: 'eth0', peers: [], group: '224.0.0.18' }
    node.vips = [{ program: 'keepalived', address: VIP, place: '/etc/keepalived/keepalived.conf', vrrp }]
    node.addresses.vips = [{ program: 'keepalived', address: VIP }]
  }
  for (const { held, ports } of holders) {
    held.push(VIP)
    ports.interfaces.push({ ...ports.interfaces[0], address: VIP, prefix: 32 })
  }
}

/** Gives a host a balancer with these backends, each `ADDRESS:PORT`. Those that end in `!` do not answer. */
export function balance(node, ...backends) {
  const backendOf = (text) => {
    const [address, port] = text.split(/[:!]/)
    return { place: '/etc/nginx/nginx.conf', address, port: Number(port), answers: !text.endsWith('!') }
  }
  node.addresses.backends = [backends.map(backendOf)]
}
