import { defineCheck } from '#controller/doctor/check.ts'
import { addonWitness } from '../shared/dns/addons.ts'
import { DNS_TIMEOUT } from '../shared/network/errors.ts'
import { ofCluster } from './of-cluster.ts'
import { ofNode } from './of-node.ts'

export default defineCheck({
  id: 'cluster-dns',
  finds:
    "a node whose query to kubelet's `clusterDNS` fails, and why: a wrong address or domain, no ready CoreDNS, or no way there",
  after: ['service-route'],
  explains: [{ ...DNS_TIMEOUT, rank: 3, cause: 'CoreDNS is down, or kubelet gives pods the wrong address for it' }],
  needs: ['dnsQueries'],
  uses: ['serviceAddons', 'isStarting', 'ports', 'dials', 'held', 'cni', 'system', 'firewall'],
  evaluate(node, facts) {
    const witness = addonWitness(facts)
    if (!witness) return []
    return [...(node === witness ? ofCluster(witness, facts) : []), ...ofNode(node, witness, facts)]
  },
})
