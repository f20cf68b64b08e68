import { messageOf } from '../../protocol/errors.ts'
import type { Section } from '../../protocol/health.ts'
import type { Draft, Examined, Survey } from './check.ts'
import { CHECKS } from './checks/index.ts'
import { linkCauses } from './causes.ts'
import { withCommands, type Invocation } from './commands.ts'
import { CHECK_IDS, gravity, type CheckId, type Finding, type Unchecked } from './finding.ts'
import { judgeLostHost } from './lost-hosts.ts'
import { NO_RUNS } from './own-runs.ts'

export type Judged = Draft & Pick<Finding, 'key' | 'check' | 'host' | 'causedBy'>

type Gap = Pick<Unchecked, 'why' | 'incomplete'>

/** The worst findings come first. `checksOf` gives the checks that apply to a host. */
export function judge(
  hosts: Examined[],
  checksOf: (host: string) => CheckId[],
  invocation: Invocation,
  { lost, runs }: Pick<Survey, 'lost' | 'runs'> = { lost: [], runs: NO_RUNS },
): { findings: Finding[]; unchecked: Unchecked[] } {
  const nodes = hosts.filter(({ role }) => role !== 'none')
  const planes = nodes.filter(({ role }) => role === 'control-plane')
  const survey: Survey = { hosts, nodes, planes, cluster: planes.find(({ cluster }) => cluster)?.cluster, lost, runs }
  const judged: Judged[] = []
  const unchecked: Unchecked[] = []
  const attempt = (check: CheckId, host: string, gaps: Gap[], drafts: () => Draft[]) => {
    try {
      judged.push(...drafts().map((draft) => ({ ...draft, check, host, key: `${check} ${host} ${draft.subject}` })))
    } catch (error) {
      // What one host tells must not cost the findings of the others.
      gaps.push({ why: `what the host told could not be judged: ${messageOf(error)}`, incomplete: true })
    }
    for (const gap of new Map(gaps.map((each) => [each.why, each])).values()) unchecked.push({ host, check, ...gap })
  }
  const wants = (check: CheckId) => (each: { host: string }) => checksOf(each.host).includes(check)
  for (const check of CHECK_IDS) {
    for (const node of hosts.filter(wants(check))) {
      if (node.role === 'none' && !CHECKS[check].onAnyHost) unchecked.push({ host: node.host, check, why: NO_NODE })
      else attempt(check, node.host, gapsOf(check, node, survey), () => CHECKS[check].judge(node, survey))
    }
  }
  for (const each of lost.filter(wants('control-plane-health')))
    attempt('control-plane-health', each.host, [], () => judgeLostHost(each, survey))
  linkCauses(judged)
  judged.sort((a, b) => gravity(b) - gravity(a))
  return { findings: withCommands(judged, invocation), unchecked }
}

const NO_NODE = 'it is not a node: it has no kubelet.conf, API server, etcd member or balancer'

/** A check does without what only sharpens it, unless the reading of that has crashed or timed out. */
function gapsOf(check: CheckId, node: Examined, { planes, cluster }: Survey): Gap[] {
  const { needs, uses = [] } = CHECKS[check]
  const hasFailed = (section: Section) => node.failed?.includes(section)
  return [...needs, ...uses.filter(hasFailed)].flatMap((section): Gap | [] => {
    if (section === 'cluster' && (cluster || node.role === 'none')) return []
    if (section === 'cluster' && planes.length === 0) return { why: 'no control plane was examined' }
    const why = node.missing[section]
    if (why === undefined) return []
    return hasFailed(section) ? { why, incomplete: true } : { why }
  })
}
