import { basename } from 'node:path'
import { groupBy } from '#lib/data.ts'
import { count, listSome } from '#lib/words.ts'
import type { ApiRoute, Balancer, HostTopology, Vip } from '#protocol/topology.ts'
import type { EtcdCluster, EtcdMember, Topology } from '../model/topology.ts'
import { bold, dim, indent, section, styled, table, type Line, type Span } from './text.ts'

const LAYOUTS: Record<EtcdCluster['layout'], string> = {
  stacked: 'static pods on the control planes',
  'static-pods': 'static pods on hosts of their own',
  units: 'systemd units',
  mixed: 'run in more than one way',
  external: 'external',
}
const ROLES = { 'control-plane': 'control plane', etcd: 'etcd', worker: 'worker', balancer: 'balancer' }

export function topologyLines({ hosts, etcd, nodes = [], complete, unverified, errors }: Topology): Line[] {
  const elsewhere = complete ? 'outside the inventory' : 'on no host that was read'
  const strangers = nodes.flatMap(({ name, host }) => (host ? [] : name))
  const notAsked = unverified.map((what) => [what])
  const lines = [
    ...groupBy(hosts, (host) => JSON.stringify([host.roles, factsOf(host)])).flatMap(hostLines),
    ...etcd.flatMap((cluster) => etcdLines(cluster, elsewhere)),
    ...section(bold(`Nodes ${elsewhere}`), strangers.length > 0 ? [[listSome(strangers, 20)]] : []),
    ...section(styled('magenta', 'Not asked'), notAsked),
    ...section(styled('red', 'Not read'), table(errors.map(({ host, error }) => [host, error.message]))),
  ]
  // Each part opens with an empty line, which the first does not need.
  return lines.slice(1)
}

/** Hosts that differ only in name and address are told together. */
function hostLines(alike: Topology['hosts']): Line[] {
  const heads = alike.map(({ host, name, roles, addresses }): Line => {
    const about = [...addresses, ...(name && name !== host ? [`named ${name}`] : [])].join(', ')
    const part = roles.map((role) => ROLES[role]).join(', ') || 'no part in the cluster'
    return [bold(host), ` · ${part}`, dim(about && ` · ${about}`)]
  })
  return [[], ...heads, ...indent(table(factsOf(alike[0]!).map(([label, text]) => [dim(label.padEnd(9)), text])))]
}

function factsOf(host: HostTopology): [label: string, text: string][] {
  const { etcd, etcdServers, kubelet, runtime, cloudProvider } = host
  const facts = {
    API: host.routes.map(routeText),
    etcd: etcd && `${etcd.name ?? 'a member'}, ${runsText(etcd)}; data in ${etcd.dataDir}`,
    'uses etcd': etcdServers?.join(', '),
    balancer: host.balancers.map(
      (each) => `${each.listens.join(', ')} → ${each.backends.join(', ')}; ${programText(each)}`,
    ),
    VIP: host.vips.map((each) => `${each.address}; ${programText(each)}`),
    installer: host.installers.map(({ name, mark }) => `${name}, by ${mark}`),
    cloud: cloudProvider,
    kubelet:
      kubelet &&
      `${kubelet.configFiles.join(', ') || 'flags only'}; static pods in ${kubelet.staticPodPath}; root ${kubelet.rootDir}`,
    runtime: runtime && `${runtime.name} at ${runtime.socket}`,
  }
  return Object.entries(facts).flatMap(([label, texts]) =>
    [texts || []].flat().map((text): [string, string] => [label, text]),
  )
}

function routeText({ endpoint, place, way, addresses, balancer, vip }: ApiRoute): string {
  const ways = {
    address: 'a plain address',
    name: addresses.length > 0 ? `a name for ${addresses.join(', ')}` : 'a name that was not resolved',
    loopback: "loopback, to the host's own API server",
    vip: `a VIP of ${vip?.program}${balancer ? `, then ${balancer.program}` : ''}`,
    'local-balancer': `${balancer?.program} on the host itself`,
    unknown: 'a port on the host itself that no known program serves',
  }
  return `${endpoint}${place ? ` in ${basename(place)}` : ''}: ${ways[way]}`
}

function programText(each: Balancer | Vip): string {
  return `${each.program}, ${runsText(each)}`
}

function runsText({ runs, sources }: Pick<Vip, 'runs' | 'sources'>): string {
  return `${runs === 'unit' ? 'a unit' : 'a static pod'} (${sources.join(', ')})`
}

function etcdLines({ layout, override, source, members }: EtcdCluster, elsewhere: string): Line[] {
  const learners = members.filter(({ learner }) => learner).length
  const size =
    source === 'files'
      ? `${count(members.length, 'member')}, by the hosts' files`
      : [count(members.length - learners, 'voter'), ...(learners > 0 ? [count(learners, 'learner')] : [])].join(', ')
  const rows = members.map((member) => [
    member.name ?? '-',
    member.host ?? styled('yellow', elsewhere),
    (member.peerUrls.length > 0 ? member.peerUrls : member.clientUrls).join(', '),
    ...stateOf(member),
  ])
  const head = [bold(override ? 'etcd for some resources' : 'etcd'), ` · ${LAYOUTS[layout]}`, dim(` · ${size}`)]
  return [[], head, ...indent(table(rows))]
}

function stateOf({ learner, health }: EtcdMember): Span[] {
  if (health === undefined) return []
  const part = learner ? styled('yellow', 'learner') : 'voter'
  return [part, health === true ? 'healthy' : styled('red', `not healthy: ${health}`)]
}
