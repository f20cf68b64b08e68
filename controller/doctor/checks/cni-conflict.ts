import { judgeCni, type CniFile } from '../../../protocol/cni-choice.ts'
import { PART, registered, type Check, type Draft } from '../check.ts'

export const cniConflict: Check = {
  finds: "a file in /etc/cni/net.d that shadows the cluster's own, and a bridge or pods outside the node's pod range",
  repairs: ['fix-cni-conflict'],
  needs: ['cni', 'cluster'],
  judge(node, survey): Draft[] {
    if (!node.cni?.files.length) return []
    const known = { cnis: survey.cluster?.cnis, podRanges: registered(node, survey)?.podRanges }
    const { intended, shadowing, ranges, bridges, pods } = judgeCni(node.cni, known)
    const [winner] = shadowing
    if (!winner && bridges.length + pods.length === 0) return []
    const shadowed = node.cni.files.slice(winner ? node.cni.files.indexOf(winner) + 1 : Infinity)
    const draft = {
      subject: 'net.d',
      evidence: [
        ...(winner ? [`${describe(winner)} wins in /etc/cni/net.d`] : []),
        ...shadowed.map((file) => `it shadows ${describe(file)}`),
        ...(ranges.length > 0 ? [`the node's pod range is ${ranges.join(', ')}`] : []),
        ...bridges.map(({ name, address }) => `bridge ${name} has ${address}`),
        ...pods.map(({ pod, addresses }) => `pod ${pod} has ${addresses.join(', ')}`),
      ],
      symptoms: [
        'pods there cannot reach other nodes, Services or DNS',
        ...(bridges.length > 0 ? ['"cni0 already has an IP address different from ..."'] : []),
      ],
      breaks: winner && !winner.network ? [PART.readiness] : [],
    }
    if (!intended) {
      const advice =
        shadowed.length > 0
          ? 'Run fix-cni-conflict with `-e cni_keep=FILE`, naming the file that is meant to win.'
          : "Install the cluster's CNI, or correct that file."
      const message = "The CNI configuration that wins may not be the cluster's"
      return [{ ...draft, severity: 'warning', message, advice }]
    }
    const message = winner
      ? `${winner.name} shadows ${intended.name}`
      : "A bridge or pods are outside the node's pod range"
    return [{ ...draft, severity: 'error', message, repair: { playbook: 'fix-cni-conflict', hosts: [node.host] } }]
  },
}

function describe({ name, network, subnets }: CniFile): string {
  const detail = network ? subnets.join(', ') : 'which cannot be loaded'
  return detail ? `${name} (${detail})` : name
}
