import type * as z from 'zod/mini'
import type { hostTopology, mark } from './topology-shapes.ts'

export type HostTopology = z.infer<typeof hostTopology>
export type Role = HostTopology['roles'][number]
export type Balancer = HostTopology['balancers'][number]
export type Vip = HostTopology['vips'][number]
export type ApiRoute = HostTopology['routes'][number]
export type Mark = z.infer<typeof mark>

export function leadsOnlyTo({ leadsTo }: Pick<ApiRoute, 'leadsTo'>, addresses: string[]): boolean {
  return leadsTo.length > 0 && leadsTo.every((address) => addresses.includes(address))
}

export interface ListedNode {
  name: string
  /** Of every type, so also host names. */
  addresses: string[]
  /** Its Ready condition. The status is Unknown once kubelet has fallen silent. */
  ready?: { status: string; message?: string; lastTransitionTime?: string }
  controlPlane: boolean
  installers: Mark[]
}

/** What tells a host's member from the others. `id` is there if the member has answered. */
export interface MemberIdentity {
  id?: string
  name?: string
  peerUrls: string[]
  addresses: string[]
}
