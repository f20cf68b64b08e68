import { defineCheck, PART, registered } from '#controller/doctor/check.ts'
import type { ClusterFacts, Draft, NodeFacts } from '#controller/doctor/check.ts'
import { count } from '#lib/words.ts'
import { hasPlainNetwork } from '../shared/cluster/plain-network.ts'

/** These take a node's range from its Node. Calico, Cilium and Weave have allocators of their own. */
const NEED_A_RANGE = ['flannel', 'canal', 'kube-router', 'antrea']
/** A new Node has its range within a second. */
const PATIENCE_MS = 15_000

export default defineCheck({
  id: 'pod-range',
  finds: "a Node without the pod range that its CNI needs, because allocation is off or the cluster's range is used up",
  after: ['kubelet-crash'],
  before: ['pod-start'],
  explains: [
    {
      sample: 'Error registering network: failed to acquire lease: node "w1" pod cidr not assigned',
      pattern: /pod cidr not assigned|CIDRNotAvailable|no remaining CIDRs|PodCIDR not (?:set|available)/i,
      cause: 'kube-controller-manager gives out no pod ranges, or has none left',
    },
  ],
  needs: ['cluster'],
  uses: ['rangeAllocation', 'cni'],
  evaluate(node, facts): Draft[] {
    const own = registered(node, facts)
    if (!own || own.podRanges.length > 0 || !needsRange(node, facts)) return []
    const draft = {
      subject: 'range',
      severity: 'error' as const,
      symptoms: ['new pods there get no address, or one that other nodes cannot reach'],
      breaks: ['cni', PART.pods, PART.readiness],
    }
    const lacks = `the Node ${own.name} has no spec.podCIDR`
    const planes = facts.planes.flatMap(({ host, rangeAllocation }) =>
      rangeAllocation ? { host, ...rangeAllocation } : [],
    )
    const off = planes.filter(({ isOn }) => !isOn)
    if (off.length > 0) {
      return [
        {
          ...draft,
          message: 'The Node has no pod range, since kube-controller-manager allocates none',
          evidence: [
            lacks,
            ...off.map(({ host, manifest }) => `${manifest} on ${host} lacks --allocate-node-cidrs=true`),
          ],
          advice:
            "Set networking.podSubnet in the ConfigMap kubeadm-config to the CNI's range. Give kube-controller-manager --allocate-node-cidrs=true and that range as --cluster-cidr, on each control plane. Do not patch the Nodes one by one.",
        },
      ]
    }
    const given = facts.cluster!.nodes.filter(({ podRanges }) => podRanges.length > 0).length
    const full = planes.flatMap(({ pools }) => pools).find(({ nodes }) => given >= nodes)
    if (full) {
      return [
        {
          ...draft,
          message: "The Node has no pod range, since the cluster's range is used up",
          evidence: [
            lacks,
            `${full.range} has room for ${count(full.nodes, 'range')} of /${full.mask}, and all are given out`,
          ],
          advice:
            "Delete the Nodes that are gone for good, which frees their ranges. Or widen the cluster's range, so that it contains the present one: in kube-controller-manager's --cluster-cidr, kubeadm-config, kube-proxy and the CNI.",
        },
      ]
    }
    if (node.now - own.created < PATIENCE_MS) return []
    return [
      {
        ...draft,
        message: 'The Node has no pod range',
        evidence: [lacks],
        advice: "Look at the Node's events, and at kube-controller-manager's log.",
        followsAnywhere: ['kube-controller-manager', PART.storage],
        isVague: true,
      },
    ]
  },
})

function needsRange(node: NodeFacts, { cluster, planes }: ClusterFacts): boolean {
  const { cnis, nodes } = cluster!
  if (!cnis.every((name) => NEED_A_RANGE.includes(name))) return false
  if (nodes.some(({ podRanges }) => podRanges.length > 0))
    return cnis.length > 0 || (node.cni?.files.length ? [node] : planes).some(hasPlainNetwork)
  // Where no Node has one, the ranges may be in the CNI's files, or in Flannel's own etcd.
  return cnis.length > 0 && !node.cni?.flannelRanges.length
}
