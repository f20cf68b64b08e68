import { defineCheck, PART } from '#controller/doctor/check.ts'
import type { Draft } from '#controller/doctor/check.ts'
import { faultsOf, OF_KUBELET } from '../shared/node-config/drafts.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'resolv-conf',
  finds: 'a resolv.conf for pods that is missing, or has no resolver but a loopback address',
  ...OF_KUBELET,
  after: ['kubelet-config'],
  explains: [
    {
      sample: '[FATAL] plugin/loop: Loop (127.0.0.1:34614 -> :53) detected for zone "."',
      pattern: /plugin\/loop: Loop|no nameservers found|resolv\.conf: no such file/i,
      cause: 'kubelet hands pods a resolv.conf that they cannot use',
    },
  ],
  repairs: sharedRepairs('fix-kubelet'),
  uses: ['runsCoreDns', 'coreDnsForwards'],
  evaluate(node, facts) {
    return faultsOf('kubelet', 'resolv-conf', { breaks: ['coredns'] })(node, facts).flatMap((draft): Draft | [] => {
      if (draft.subject === 'missing')
        return { ...draft, symptoms: ['no new pod starts there'], breaks: [...draft.breaks!, PART.pods] }
      if (!facts.planes.some(({ coreDnsForwards }) => coreDnsForwards)) return []
      const symptoms = [`CoreDNS fails ${node.runsCoreDns ? 'when it starts' : 'if it is moved'} there`]
      return { ...draft, severity: node.runsCoreDns ? 'error' : 'warning', symptoms }
    })
  },
})
