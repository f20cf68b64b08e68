import { defineCheck, PART, type ClusterFacts, type Draft, type NodeFacts } from '#controller/doctor/check.ts'
import { listSome } from '#lib/words.ts'
import type { Server } from '#protocol/health.ts'
import { endpointText } from '../shared/addresses/owners.ts'
import { API_EOF } from '../shared/network/errors.ts'
import { apiPortOf, hostBehind } from '../shared/network/backends.ts'

export default defineCheck({
  id: 'balancer-config',
  finds: "a balancer, such as haproxy or kubespray's nginx, that lacks a control plane or has the wrong port for one",
  after: ['etcd-members'],
  before: ['control-plane-health'],
  explains: [{ ...API_EOF, rank: 2, cause: 'the balancer lacks the control planes that work' }],
  needs: ['addresses', 'ports'],
  uses: ['api'],
  evaluate: (node, facts) =>
    (node.addresses?.backends ?? []).flatMap((pool) => [
      ...wrongPorts(node, pool, facts),
      ...missing(node, pool, facts),
    ]),
})

function wrongPorts(node: NodeFacts, pool: Server[], facts: ClusterFacts): Draft[] {
  return pool.flatMap((backend): Draft | [] => {
    const plane = backend.answers === false ? hostBehind(node, backend, facts) : undefined
    const port = plane && apiPortOf(plane)
    if (!port || port === backend.port) return []
    return {
      subject: `${backend.place} ${endpointText(backend)}`,
      message: `A balancer has the wrong port for ${plane.host}`,
      evidence: [
        `${backend.place} names ${endpointText(backend)}, where nothing answers`,
        `the API server there has port ${port}`,
      ],
      advice: `Change it to ${endpointText({ ...backend, port })}, and reload the balancer.`,
      ...harmTo(pool),
    }
  })
}

/** Only where every backend is known. A balancer may also be meant to serve just the API server beside it. */
function missing(node: NodeFacts, pool: Server[], facts: ClusterFacts): Draft[] {
  const behind = pool.map((backend) => hostBehind(node, backend, facts))
  if (!behind.every((host) => host?.role === 'control-plane') || behind.every((host) => host === node)) return []
  const left = facts.planes.filter((plane) => !behind.includes(plane) && plane.api?.health === true && apiPortOf(plane))
  if (left.length === 0) return []
  const wanted = left.map(({ ports }) => endpointText(ports!.serves.find(({ kind }) => kind === 'api')!))
  return [
    {
      subject: `${pool[0]!.place} lacks`,
      severity: 'warning',
      message: `A balancer lacks the control plane ${listSome(left.map(({ host }) => host))}`,
      evidence: [`${pool[0]!.place} names only ${pool.map(endpointText).join(', ')}`],
      symptoms: ['it has fewer API servers to fall back on than the cluster has'],
      advice: `Add ${wanted.join(' and ')} there, and reload the balancer.`,
    },
  ]
}

function harmTo(pool: Server[]): Pick<Draft, 'severity' | 'symptoms' | 'breaks'> {
  if (pool.some(({ answers }) => answers))
    return { severity: 'warning', symptoms: ['it has one API server less to fall back on'] }
  return {
    severity: 'error',
    symptoms: ['whatever goes through it has no API'],
    breaks: [PART.endpoint, PART.readiness],
  }
}
