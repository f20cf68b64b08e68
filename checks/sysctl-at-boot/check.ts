import { defineCheck, type Draft } from '#controller/doctor/check.ts'
import { SERVICE_TIMEOUT } from '../shared/errors.ts'
import { HOST_PART, prepareNode } from '../shared/host/parts.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'sysctl-at-boot',
  finds: 'a sysctl file that has the last word, and switches off forwarding or the filtering of bridged traffic',
  before: ['node-prereqs'],
  explains: [{ ...SERVICE_TIMEOUT, cause: 'a sysctl file has switched forwarding off, at a boot or a reload' }],
  repairs: sharedRepairs('prepare-node'),
  needs: ['sysctls'],
  evaluate: ({ host, sysctls = [] }) =>
    sysctls.flatMap(({ name, wanted, live, atBoot, atReload }): Draft | [] => {
      const isOff = live !== undefined && live !== wanted
      // That no file sets it is no fault: runtimes and CNIs do so themselves.
      const culprit = [atBoot, isOff ? atReload : undefined].find((line) => line && line.value !== wanted)
      if (!culprit) return []
      const isBridge = name.includes('bridge')
      const part = isBridge ? HOST_PART.bridgeFilter : HOST_PART.forwarding
      return {
        subject: name,
        severity: isOff ? 'error' : 'warning',
        message: `A sysctl file ${isOff ? 'has switched' : 'will switch'} ${part} off`,
        evidence: [
          `${culprit.path}:${culprit.line} has \`${culprit.text}\`, and no later file corrects it`,
          isOff ? `${name} is ${live}` : 'it takes effect at the next boot, or the next `sysctl --system`',
        ],
        symptoms: [
          isBridge
            ? 'a Service, such as DNS, fails for pods on the node of its endpoint'
            : 'pods there reach nothing beyond their node',
        ],
        repair: prepareNode(host),
        breaks: isOff ? [part] : [],
      }
    }),
})
