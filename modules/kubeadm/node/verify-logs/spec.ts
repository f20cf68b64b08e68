import { defaulted, defineSpec, integer, optional, text } from '#protocol/spec.ts'

export const verifyLogs = defineSpec({
  name: 'verify_logs',
  about: "Proves that this control plane's API server can fetch pod logs from the nodes. A worker skips it.",
  args: {
    node: optional(text, 'The one node to try. By default, every Ready node that runs a pod.'),
    timeout: defaulted(integer, 90, 'Seconds to keep trying.'),
  },
})
