import { defineCheck, type Draft } from '#controller/doctor/check.ts'
import { NOT_READY } from '../shared/errors.ts'
import { prepareNode } from '../shared/host/parts.ts'
import { partsOf } from '../shared/parts.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'disabled-unit',
  finds: 'a kubelet or a container runtime that is disabled or masked, so that no boot starts it',
  before: ['node-prereqs'],
  explains: [{ ...NOT_READY, cause: 'kubelet or the runtime was never enabled, and the host has rebooted' }],
  repairs: sharedRepairs('prepare-node'),
  needs: ['nodeUnits'],
  evaluate: ({ host, nodeUnits = [] }) =>
    nodeUnits.flatMap(({ name, state, fault }): Draft | [] => {
      if (!fault) return []
      // One that was started and has failed is down for another reason.
      const isTheCause = state === 'inactive' || (fault === 'masked' && state === 'failed')
      return {
        subject: name,
        severity: isTheCause || fault === 'masked' ? 'error' : 'warning',
        message: `${name} is ${fault}, and ${isTheCause ? 'does not run' : 'will not start at the next boot'}`,
        evidence: [
          `${name}.service is ${fault} and ${state}${fault === 'disabled' ? ', and no other unit starts it' : ''}`,
        ],
        repair: prepareNode(host),
        breaks: isTheCause ? partsOf(name) : [],
      }
    }),
})
