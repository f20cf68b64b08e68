import { messageOf } from '#lib/errors.ts'
import type { FactName } from '#protocol/health.ts'
import { severityRank, type Finding, type Unchecked } from '../model/finding.ts'
import { linkCauses } from './causes.ts'
import type { Check, ClusterFacts, Draft, HostFinding, NodeFacts } from './check.ts'
import { withCommands, type Invocation } from './commands.ts'

type Gap = Pick<Unchecked, 'why' | 'incomplete' | 'lacks'>

const NO_ROLE: Gap = {
  why: 'it is not a node: it has no kubelet.conf, API server, etcd member or balancer',
  lacks: 'role',
}

/** The worst findings come first. `applies` says whether a check is wanted on a host. */
export function evaluate(
  checks: Check[],
  hosts: NodeFacts[],
  applies: (check: Check, host: string) => boolean,
  invocation: Invocation,
  { lost, runs, backups }: Pick<ClusterFacts, 'lost' | 'runs' | 'backups'>,
): { findings: Finding[]; unchecked: Unchecked[] } {
  const nodes = hosts.filter(({ role }) => role !== 'none')
  const planes = nodes.filter(({ role }) => role === 'control-plane')
  const facts: ClusterFacts = {
    hosts,
    nodes,
    planes,
    cluster: planes.find(({ cluster }) => cluster)?.cluster,
    lost,
    runs,
    isLimited: invocation.limit !== undefined,
    backups,
  }
  const found: HostFinding[] = []
  const unchecked: Unchecked[] = []
  const attempt = ({ id: check }: Check, host: string, gaps: Gap[], drafts: () => Draft[]) => {
    try {
      found.push(...drafts().map((draft) => ({ ...draft, check, host, key: `${check} ${host} ${draft.subject}` })))
    } catch (error) {
      // What one host tells must not cost the findings of the others.
      gaps.push({ why: `what the host told could not be evaluated: ${messageOf(error)}`, incomplete: true })
    }
    for (const gap of new Map(gaps.map((each) => [each.why, each])).values()) unchecked.push({ host, check, ...gap })
  }
  for (const check of checks) {
    for (const node of hosts.filter(({ host }) => applies(check, host))) {
      if (node.role === 'none' && !check.onAnyHost) attempt(check, node.host, [NO_ROLE], () => [])
      else attempt(check, node.host, gapsOf(check, node, facts), () => check.evaluate(node, facts))
    }
  }
  for (const check of checks) {
    for (const each of lost.filter(({ host }) => applies(check, host)))
      attempt(check, each.host, [], () => check.evaluateLostHost?.(each, facts) ?? [])
  }
  linkCauses(found)
  found.sort((a, b) => severityRank(b) - severityRank(a) || Number('causedBy' in a) - Number('causedBy' in b))
  return { findings: withCommands(found, invocation), unchecked }
}

/** A check does without what only sharpens it, unless the reading of that has crashed or timed out. */
function gapsOf({ needs, uses = [] }: Check, node: NodeFacts, { planes, cluster }: ClusterFacts): Gap[] {
  const hasFailed = (fact: FactName) => node.failed?.includes(fact)
  return [...needs, ...uses.filter(hasFailed)].flatMap((fact): Gap | [] => {
    if (fact === 'cluster' && (cluster || node.role === 'none')) return []
    if (fact === 'cluster' && planes.length === 0)
      return { why: 'no control plane was examined', lacks: 'control-plane' }
    const why = node.missing[fact]
    if (why === undefined) return []
    if (node.notLive?.includes(fact)) return { why, lacks: 'live-host' }
    return hasFailed(fact) ? { why, incomplete: true } : { why }
  })
}
