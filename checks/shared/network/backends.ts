// Which examined host a balancer's backend leads to.
import type { ClusterFacts, NodeFacts } from '#controller/doctor/check.ts'
import { isLoopback } from '#controller/doctor/etcd.ts'
import type { Server } from '#protocol/health.ts'
import { addressBehind } from '../addresses/owners.ts'
import { holderOf } from './fleet.ts'

export function hostBehind(balancer: NodeFacts, { address: name }: Server, facts: ClusterFacts): NodeFacts | undefined {
  const address = addressBehind(balancer, name)
  if (name === 'localhost' || isLoopback(address ?? '')) return balancer
  return address ? holderOf(address, facts) : facts.planes.find((plane) => plane.name === name.toLowerCase())
}

export function apiPortOf({ ports }: NodeFacts): number | undefined {
  return ports?.serves.find(({ kind }) => kind === 'api')?.port
}
