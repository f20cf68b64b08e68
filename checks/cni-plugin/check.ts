import { defineCheck, PART } from '#controller/doctor/check.ts'
import { CNI_FILE, faultsOf, OF_RUNTIME } from '../shared/node-config/drafts.ts'
import { NO_PLUGIN } from '../shared/node-config/errors.ts'

export default defineCheck({
  id: 'cni-plugin',
  finds: "a plugin that the CNI's configuration names and the host lacks",
  ...OF_RUNTIME,
  after: ['cri-disabled', 'cri-settings'],
  explains: [{ ...NO_PLUGIN, rank: 1, cause: 'the plugin is not installed' }],
  evaluate: faultsOf('runtime', 'cni-plugin', {
    breaks: [PART.pods],
    symptoms: ["only pods on the host's network start there"],
    follows: ['cni', CNI_FILE],
    isVague: true,
  }),
})
