import { messageOf } from '../../protocol/errors.ts'
import type { Draft, Examined, Survey } from './check.ts'
import { CHECKS } from './checks/index.ts'
import { linkCauses } from './causes.ts'
import { withCommands, type Invocation } from './commands.ts'
import { CHECK_IDS, gravity, type CheckId, type Finding, type Unchecked } from './finding.ts'

export type Judged = Draft & Pick<Finding, 'key' | 'check' | 'host' | 'causedBy'>

/** The worst findings come first. `checksOf` gives the checks that apply to a host. */
export function judge(
  examined: Examined[],
  checksOf: (host: string) => CheckId[],
  invocation: Invocation,
): { findings: Finding[]; unchecked: Unchecked[] } {
  const nodes = examined.filter(({ role }) => role !== 'none')
  const planes = nodes.filter(({ role }) => role === 'control-plane')
  const survey: Survey = { nodes, planes, cluster: planes.find(({ cluster }) => cluster)?.cluster }
  const judged: Judged[] = []
  const unchecked: Unchecked[] = []
  for (const check of CHECK_IDS) {
    for (const node of examined.filter(({ host }) => checksOf(host).includes(check))) {
      const { host } = node
      const gaps = gapsOf(check, node, survey)
      try {
        const drafts = node.role === 'none' ? [] : CHECKS[check].judge(node, survey)
        judged.push(...drafts.map((draft) => ({ ...draft, check, host, key: `${check} ${host} ${draft.subject}` })))
      } catch (error) {
        // What one host tells must not cost the findings of the others.
        gaps.push(`what the host told could not be judged: ${messageOf(error)}`)
      }
      unchecked.push(...[...new Set(gaps)].map((why) => ({ host, check, why })))
    }
  }
  linkCauses(judged)
  judged.sort((a, b) => gravity(b) - gravity(a))
  return { findings: withCommands(judged, invocation), unchecked }
}

function gapsOf(check: CheckId, node: Examined, { planes, cluster }: Survey): string[] {
  if (node.role === 'none') return ['it is not a node: it has no kubelet.conf, API server, etcd member or balancer']
  return CHECKS[check].needs.flatMap((section) => {
    if (section !== 'cluster') return node.missing[section] ?? []
    if (cluster) return []
    return planes.length > 0 ? (node.missing.cluster ?? []) : 'no control plane was examined'
  })
}
