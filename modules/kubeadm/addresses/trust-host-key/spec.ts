import { defaulted, defineSpec, flag, required } from '#protocol/spec.ts'
import { mapping, nodeAddressesResult } from '../arguments.ts'

export const trustHostKey = defineSpec({
  name: 'trust_host_key',
  about: "Accepts an SSH host key at a new address, after verifying that known_hosts has it under this node's old one.",
  args: {
    node: required(nodeAddressesResult, "This host's result of node_addresses."),
    mapping,
    patient: defaulted(flag, false, 'Leave a worker read-only, and do not fail, while its old address is unknown.'),
  },
  rerun: 'always',
})
