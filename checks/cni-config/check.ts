import { defineCheck, PART, registered } from '#controller/doctor/check.ts'
import type { Draft } from '#controller/doctor/check.ts'
import { CNI_FILE, faultsOf, OF_RUNTIME } from '../shared/node-config/drafts.ts'
import { NO_CNI } from '../shared/node-config/errors.ts'

export default defineCheck({
  id: 'cni-config',
  finds: 'a CNI configuration that cannot be loaded, and a node that is not Ready for lack of one',
  ...OF_RUNTIME,
  after: ['cri-disabled', 'cri-settings'],
  explains: [{ ...NO_CNI, rank: 1, cause: 'the node has no CNI configuration that can be loaded' }],
  uses: ['cluster'],
  evaluate(node, facts) {
    const drafts = faultsOf('runtime', 'cni-config', { breaks: [PART.pods, PART.readiness, CNI_FILE] })(node, facts)
    return drafts.flatMap((draft): Draft | [] => {
      if (draft.subject !== 'none') return draft
      // The CNI's pod writes the file, and some take it away while they restart.
      const isWaitedFor = /cni|network/i.test(registered(node, facts)?.notReady ?? '')
      return isWaitedFor ? { ...draft, severity: 'error', follows: ['cni', PART.pods], isVague: true } : []
    })
  },
})
