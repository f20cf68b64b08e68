// What the API knows of a host that could not be reached.
import type { ClusterFacts, Draft, LostHost } from '#controller/doctor/check.ts'
import { nodesKnownAs } from '#controller/run/aliases.ts'
import type { Facts } from '#protocol/health.ts'

export function evaluateLostHost({ host, aliases, silent }: LostHost, { cluster, nodes }: ClusterFacts): Draft[] {
  if (!cluster) return []
  const unclaimed = cluster.nodes.filter(({ name }) => !nodes.some((each) => each.name === name))
  const found = nodesKnownAs(aliases, unclaimed)
  const draft = { subject: 'unreachable', evidence: found.flatMap(factsOf) }
  if (found.length === 0) {
    const advice = 'If it has been removed from the cluster, take it out of the inventory.'
    return [
      { ...draft, severity: 'note', message: 'The cluster has no Node with the name or address of this host', advice },
    ]
  }
  if (found.length > 1) {
    const message = 'Several Nodes have the name or address of this host'
    return [{ ...draft, severity: 'note', message, advice: 'Correct the inventory.' }]
  }
  const status = found[0]!.ready?.status
  const checkAccess = 'The machine runs. Look at sshd, the login, and its address in the inventory.'
  if (status === 'True') {
    const advice = `${checkAccess} If it has only just died, the cluster notices within a minute.`
    return [{ ...draft, severity: 'note', message: 'The host cannot be reached, but its Node is Ready', advice }]
  }
  if (status === 'False' || !silent) {
    const message = 'The host cannot be examined, and its Node is not Ready'
    return [{ ...draft, severity: 'error', message, advice: checkAccess }]
  }
  return [
    {
      ...draft,
      severity: 'error',
      message: 'The host does not answer, and the cluster does not hear from its Node',
      advice: 'Bring the machine back. Only if it is gone for good, remove it from the cluster with the command below.',
      repair: { playbook: 'reset-and-rejoin', hosts: [host], vars: { rejoin: 'false', host_is_gone: 'true' } },
    },
  ]
}

function factsOf({ name, addresses, controlPlane, ready }: Facts['cluster']['nodes'][number]): string[] {
  const since = ready?.lastTransitionTime ? ` since ${ready.lastTransitionTime}` : ''
  return [
    `the Node ${name} is a ${controlPlane ? 'control plane' : 'worker'} at ${addresses.join(', ') || 'no known address'}`,
    ready ? `its Ready condition has been ${ready.status}${since}: ${ready.message}` : 'it has never reported',
  ]
}
