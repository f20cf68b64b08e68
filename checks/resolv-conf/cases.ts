import { fixes, inKubelet } from '../../test/support/sample-config-faults.ts'

export const cases = {
  'a missing file': [
    ({ w1 }) => inKubelet(w1, 'resolv-conf', { subject: 'missing' }),
    fixes('resolv-conf', 'fix-kubelet'),
  ],
  'a loop where CoreDNS runs': [
    ({ w1, cp1 }) => (inKubelet(w1, 'resolv-conf'), (w1.runsCoreDns = cp1.coreDnsForwards = true)),
    fixes('resolv-conf', 'fix-kubelet'),
  ],
  'and where it might': [
    ({ w1, cp1 }) => (inKubelet(w1, 'resolv-conf'), (cp1.coreDnsForwards = true)),
    fixes('resolv-conf', 'fix-kubelet', 'warning'),
  ],
  'CoreDNS has resolvers of its own': [({ w1, cp1 }) => (inKubelet(w1, 'resolv-conf'), (cp1.coreDnsForwards = false))],
}
