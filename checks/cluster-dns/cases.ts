import t from 'tap'
import { findingsAfter } from '../../test/support/sample-facts.ts'
import { iptables, wired } from '../../test/support/sample-network.ts'

const asking = (address, answer, plant = (_hosts) => {}) =>
  wired((hosts) => ((hosts.w1.dnsQueries.servers = [{ address, answer }]), plant(hosts)))
const silent = (plant?) => asking('10.96.0.10', 'ETIMEOUT', plant)
const podOf = ({ cp1 }) => cp1.serviceAddons.dnsServices[0].pods[0]

export const cases = {
  'no way to CoreDNS': [silent(), 'error cluster-dns w1'],
  'no pod is ready': [silent((hosts) => (podOf(hosts).ready = false)), 'error cluster-dns cp1'],
  'its pod is starting': [
    silent((hosts) => Object.assign(podOf(hosts), { ready: false, since: hosts.cp1.now })),
    'note cluster-dns cp1',
  ],
  'its host has just booted': [silent(({ cp1 }) => (cp1.isStarting = true)), 'note cluster-dns w1'],
  "its pod's Node has just been deleted": [silent((hosts) => (podOf(hosts).node = 'w9')), 'note cluster-dns w1'],
  'a wrong address does not mend with time': [
    asking('10.233.0.3', 'ETIMEOUT', ({ w1 }) => (w1.isStarting = true)),
    'error cluster-dns w1',
  ],
  'a policy may admit only pods': [silent(({ cp1 }) => (cp1.serviceAddons.hasPolicies = true)), 'note cluster-dns w1'],
  'the cluster has no DNS': [silent(({ cp1 }) => (cp1.serviceAddons.dnsServices = []))],
  'the API is down': [silent(({ cp1 }) => delete cp1.serviceAddons)],
  'a host cannot reach pods on macvlan': [silent(({ w1 }) => (w1.cni.files[0].plugin = 'macvlan'))],
  'a node-local cache answers': [asking('169.254.25.10', true)],
}

t.test('cluster-dns tells its causes apart', async (t) => {
  const told = (...args) =>
    findingsAfter(asking(...args), { only: ['cluster-dns'] }).findings.map(({ message }) => message)
  t.same(told('10.233.0.3', 'ETIMEOUT'), ['kubelet gives pods the wrong address for DNS'])
  t.same(told('169.254.25.10', 'ECONNREFUSED'), ['The node-local DNS cache does not answer'])
  t.same(
    told('10.96.0.10', 'ETIMEOUT', ({ w1 }) => (w1.firewall = iptables('-A OUTPUT -p udp -m udp --dport 53 -j DROP'))),
    ["The firewall blocks the host's DNS queries"],
  )
  t.same(told('10.96.0.10', 'ESERVFAIL'), ["Cluster DNS does not know the cluster's names"])
  t.same(
    told('10.96.0.10', 'ETIMEOUT', ({ w1 }) =>
      Object.assign(w1.dnsQueries, { domain: 'x.local', name: 'kubernetes.default.svc.x.local' }),
    ),
    ['kubelet gives pods the wrong cluster domain'],
  )
})
