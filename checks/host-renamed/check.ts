import { defineCheck } from '#controller/doctor/check.ts'
import { faultsOf, OF_KUBELET } from '../shared/node-config/drafts.ts'
import { STOPS_KUBELET } from '../shared/parts.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'host-renamed',
  finds: "a host name or `--hostname-override` that is not the Node which kubelet's certificate is for",
  ...OF_KUBELET,
  after: ['kubelet-flag', 'kubelet-feature-gate', 'kubelet-state'],
  explains: [
    {
      sample: 'nodes "web-1" is forbidden: node "w1" is not allowed to modify node "web-1"',
      pattern:
        /is not allowed to modify node|can only access node lease with the same name|can only create pods with spec\.nodeName/i,
      cause: 'the host has been renamed',
    },
  ],
  repairs: sharedRepairs('fix-kubelet'),
  uses: ['held', 'cluster'],
  evaluate(node, facts) {
    return faultsOf('kubelet', 'host-renamed', { breaks: STOPS_KUBELET })(node, facts).map((draft) => {
      const addresses = facts.cluster?.nodes.find(({ name }) => name === draft.subject)?.addresses ?? []
      const isElsewhere = addresses.length > 0 && node.held && !addresses.some((each) => node.held!.includes(each))
      const namesake = facts.nodes.find((other) => other !== node && other.name === draft.subject)
      if (!isElsewhere && !namesake) return draft
      // With the old name, two kubelets would act as one Node.
      const evidence = [
        ...draft.evidence,
        `that Node is ${isElsewhere ? `at ${addresses.join(', ')}` : namesake!.host}`,
      ]
      const advice =
        'This is a copy of that machine, or has its kubelet.conf. Give it credentials of its own by joining it afresh.'
      return { ...draft, evidence, advice, repair: undefined }
    })
  },
})
