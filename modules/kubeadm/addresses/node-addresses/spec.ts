import { defaulted, defineSpec, flag, listOf, optional, text } from '#protocol/spec.ts'

export const nodeAddresses = defineSpec({
  name: 'node_addresses',
  about: "Finds a node's new address and the old ones in its files. It fails if the host does not have the new one.",
  args: {
    wanted: optional(listOf(text), 'The address that the node is to have, or one of each family.'),
    reached_at: optional(text, 'The address or name that SSH dials. It counts as `wanted` if the host has it.'),
    setting: defaulted(flag, false, 'The host need not have the new address yet, since set_address will add it.'),
    previous: optional(listOf(text), 'The old addresses, in place of those that are discovered.'),
  },
  returns: { node: 'What was found, for address_mapping.' },
})

export const nodeAddressesInCluster = defineSpec({
  name: 'node_addresses_in_cluster',
  about: 'Reads the addresses that the Node objects and their CNI annotations have.',
  cluster: true,
  args: {},
  returns: { nodes: 'The addresses, by node name.' },
})
