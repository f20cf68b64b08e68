// Which host dials which. No host's list grows with the number of workers.
import type { NodeHealth } from '#protocol/health.ts'
import type { Target } from '#protocol/network.ts'

export type Surveyed = Pick<NodeHealth, 'role' | 'ports'>

const NEIGHBOURS = 2
/** Beyond these, a control plane takes the kubelets from the API's list of Nodes. */
const KUBELETS_OF_A_PLANE = 16

/** The targets of each host, in the order of the hosts. */
export function planDials(hosts: Surveyed[]): Target[][] {
  const served = (kind: Target['kind'], by: Surveyed[]): Target[] =>
    by.flatMap(({ ports }) => ports?.serves ?? []).flatMap(({ listensAt, ...each }) => (each.kind === kind ? each : []))
  const planes = hosts.filter(({ role }) => role === 'control-plane')
  const nodes = hosts.filter(({ role }) => role === 'control-plane' || role === 'worker')
  const places = new Map(nodes.map((node, place) => [node, place]))
  const [apis, peers, stacked] = [served('api', planes), served('etcd-peer', hosts), served('etcd', planes)]
  const service = planes.flatMap(({ ports }) => ports?.service ?? []).slice(0, 1)
  return hosts.map((host) => {
    const place = places.get(host)
    const isMember = served('etcd-peer', [host]).length > 0
    if (place === undefined) return isMember ? peers : []
    const kubelets = following(nodes, place, host.ports?.dialsKubelets ? KUBELETS_OF_A_PLANE : NEIGHBOURS)
    const ofEtcd = isMember ? [...peers, ...(host.role === 'control-plane' ? stacked : [])] : []
    return [...apis, ...service, ...ofEtcd, ...served('kubelet', kubelets)]
  })
}

/** The next few after a place, in a ring. */
export function following<T>(ring: T[], place: number, most = NEIGHBOURS): T[] {
  return Array.from({ length: Math.min(most, ring.length - 1) }, (_, step) => ring[(place + step + 1) % ring.length]!)
}
