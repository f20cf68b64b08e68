// What the layout of a cluster means for a move.
import { refuse } from '#lib/errors.ts'
import { hasApiServer, type AddressPair, type NodeAddresses } from '../mapping.ts'

export function refuseUnknownLayout(pairs: AddressPair[], nodes: NodeAddresses[]): void {
  const servers = nodes.flatMap(({ etcd_servers = [] }) => etcd_servers)
  const hasMember = (name: string) => nodes.find((node) => node.name === name)?.roles?.includes('etcd') ?? true
  const unknown = pairs.find(({ node, from }) => servers.includes(from) && !hasMember(node))
  if (unknown) {
    refuse(
      `The API servers use an etcd at ${unknown.from}, which ${unknown.node} had, but it runs there neither as a static pod nor as a systemd unit`,
      "Move that member by hand, put its new address in each API server's --etcd-servers, and run again.",
    )
  }
  if (!pairs.some(({ controlPlane }) => controlPlane)) return
  for (const { name, routes = [] } of nodes) {
    const route = routes.find(({ way }) => way === 'unknown')
    if (!route) continue
    refuse(
      `${name} reaches the API at ${route.endpoint}, through a program that is not nginx, haproxy or lvscare`,
      'nodemend cannot change its backends. Do that by hand, and leave the host out with --limit.',
    )
  }
}

/** Where each node has a way of its own, there is no one endpoint to move. */
export function refuseEndpointMove(nodes: NodeAddresses[]): void {
  const isLocal = ({ routes = [], endpoint }: NodeAddresses) =>
    routes.some((route) => route.endpoint === endpoint && ['loopback', 'unknown'].includes(route.way))
  const local = nodes.find((node) => isLocal(node) && /^(?:127\.|localhost:|\[::1\])/.test(node.endpoint!))
  if (!local) return
  refuse(
    `${local.name} reaches the API at ${local.endpoint}, so the cluster has no one endpoint to move`,
    'Run again without control_plane_endpoint. The balancers on the nodes get the new addresses all the same.',
  )
}

/** Those that have lost their own address, or every address of their etcd. */
export function strandedHosts(pairs: AddressPair[], nodes: NodeAddresses[]): string[] {
  const lost = pairs.filter((pair) => pair.controlPlane && pair.lost)
  // After a run that broke off, the manifest may name the new ones already.
  const hasLostEtcd = ({ etcd_servers = [], roles }: NodeAddresses) =>
    !roles?.includes('etcd') &&
    etcd_servers.length > 0 &&
    etcd_servers.every((address) => lost.some(({ from, to }) => address === from || address === to))
  return [...new Set([...lost.map(({ node }) => node), ...nodes.filter(hasLostEtcd).map(({ name }) => name)])]
}

/** What must change outside the hosts of this run. */
export function layoutWarnings(pairs: AddressPair[], nodes: NodeAddresses[]): string[] {
  if (pairs.length === 0) return []
  const installers = new Set(nodes.flatMap((node) => node.installers ?? []))
  const warnings = [...installers].map(
    (name) => `${name} built this cluster. Give it the new addresses too, or its next run puts the old ones back.`,
  )
  const hasMoved = nodes.some((node) => hasApiServer(node) && pairs.some((pair) => pair.node === node.name))
  const known = new Set([
    ...pairs.map(({ from }) => from),
    ...nodes.flatMap(({ held = [], wanted, recorded, vips = [] }) => [...held, ...wanted, ...recorded, ...vips]),
  ])
  const routes = nodes.flatMap((node) => node.routes ?? []).filter(({ way }) => way === 'address' || way === 'name')
  const elsewhere = routes.find(({ addresses }) => addresses.length > 0 && !addresses.some((each) => known.has(each)))
  if (hasMoved && elsewhere) {
    warnings.push(
      `The endpoint ${elsewhere.endpoint} is on no host of this run. If it is a balancer, give it the new addresses as its backends.`,
    )
  }
  return warnings
}
