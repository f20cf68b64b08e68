import { defineCheck, PART, registered, type Draft } from '#controller/doctor/check.ts'
import { evaluateCni, type CniFile } from '#protocol/cni-choice.ts'
import { SERVICE_TIMEOUT, WEBHOOK_FAILED } from '../shared/errors.ts'
import { CNI_FILE } from '../shared/node-config/drafts.ts'
import { POD_NETWORK } from '../shared/network/fleet.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'cni-conflict',
  finds: "a file in /etc/cni/net.d that shadows the cluster's own, and a bridge or pods outside the node's pod range",
  after: ['stale-token'],
  explains: [
    { ...SERVICE_TIMEOUT, rank: 4, cause: "the pod's address is outside the pod range" },
    { ...WEBHOOK_FAILED, rank: 3, cause: "the webhook's pod has an address that the control plane cannot reach" },
    {
      sample: 'failed to set bridge addr: "cni0" already has an IP address different from 10.244.1.1/24',
      pattern: /already has an IP address different|\b10\.88\.\d+\.\d+|failed to set ?up network for sandbox/i,
      cause: "another file in net.d wins, or once did, such as containerd's default",
    },
  ],
  repairs: sharedRepairs('fix-cni-conflict'),
  needs: ['cni', 'cluster'],
  evaluate(node, facts): Draft[] {
    if (!node.cni?.files.length) return []
    const known = { cnis: facts.cluster?.cnis, podRanges: registered(node, facts)?.podRanges }
    const { intended, shadowing, ranges, bridges, pods } = evaluateCni(node.cni, known)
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
      breaks: [POD_NETWORK, ...(winner ? [CNI_FILE, ...(winner.network ? [] : [PART.readiness])] : [])],
      follows: [CNI_FILE],
    }
    if (!intended) {
      const advice =
        shadowed.length > 0
          ? 'Run fix-cni-conflict with `-e cni_keep=FILE`, naming the file that should be used.'
          : "Install the cluster's CNI, or correct that file."
      const message = "The CNI configuration that wins may not be the cluster's"
      return [{ ...draft, severity: 'warning', message, advice }]
    }
    const message = winner
      ? `${winner.name} shadows ${intended.name}`
      : "A bridge or pods are outside the node's pod range"
    return [{ ...draft, severity: 'error', message, repair: { playbook: 'fix-cni-conflict', hosts: [node.host] } }]
  },
})

function describe({ name, network, subnets }: CniFile): string {
  const detail = network ? subnets.join(', ') : 'which cannot be loaded'
  return detail ? `${name} (${detail})` : name
}
