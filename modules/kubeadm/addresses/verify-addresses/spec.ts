import { defaulted, defineSpec, integer, listOf, text } from '#protocol/spec.ts'
import { mapping, nodes } from '../arguments.ts'

export const verifyAddresses = defineSpec({
  name: 'verify_addresses',
  about:
    'Waits until the nodes are Ready at their new addresses with a fresh heartbeat, and a new node could find the API.',
  cluster: true,
  args: {
    mapping,
    nodes,
    heard_from: defaulted(listOf(text), [], 'The nodes whose kubelets have just reported, and need no heartbeat.'),
    timeout: defaulted(integer, 180, 'Seconds to wait.'),
  },
})
