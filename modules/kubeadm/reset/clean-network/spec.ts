import { defaulted, defineSpec, listOf, text } from '#protocol/spec.ts'

export const cleanNetwork = defineSpec({
  name: 'clean_network',
  about:
    'Removes what Kubernetes and the known CNIs leave on a node that was reset: their files, links, and iptables, ' +
    'nftables, ipset and IPVS entries. What belongs to other software stays.',
  args: { cni_files: defaulted(listOf(text), [], "More files in /etc/cni/net.d that are the cluster's.") },
})
